"""Someone with a phone: a window of headless Chromium that is touched, behind a Wi-Fi that can fail."""

import contextlib
import os
import select
import shutil
import socket
import threading
from urllib.parse import urlsplit

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.select import Select

UPRIGHT, SIDEWAYS = (390, 664), (750, 340)  # what the browser's own bars leave of a usual phone
FLAGS = [
    "--headless=new",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
WRONG_CLOCK = "{ const now = Date.now; Date.now = () => now() + %d; }"
MIDDLE = """
const element = document.querySelector(arguments[0]);
element.scrollIntoView({block: "nearest"});
const box = element.getBoundingClientRect();
const [x, y] = [box.left + arguments[1] * box.width, box.top + arguments[2] * box.height];
return element.contains(document.elementFromPoint(x, y)) && !element.disabled && {x, y};
"""


def has_browser():
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


def open_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    return webdriver.Chrome(options=options, service=Service(shutil.which("chromedriver")))


class WiFi:
    """Passes connections on to a port of this machine. A way that is `lost` drops all, and closes nothing."""

    def __init__(self, port):
        self.lost = set()
        self._server, self._target = socket.create_server(("127.0.0.1", 0)), ("127.0.0.1", port)
        self.port = self._server.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=self._server.accept()[:1], daemon=True).start()

    def _relay(self, phone):
        with phone, contextlib.suppress(OSError), socket.create_connection(self._target) as robot:
            broken = set()
            while True:
                source = select.select([phone, robot], [], [])[0][0]
                way, sink = ("up", robot) if source is phone else ("down", phone)
                if not (data := source.recv(65536)):
                    return
                broken |= self.lost
                if way not in broken:
                    sink.sendall(data)


class PhoneUser:
    def __init__(self, browser, wait_for, link, clock_error=0):
        """`clock_error` is how many seconds the phone's clock is ahead."""
        self._browser, self._wait_for = browser, wait_for
        browser.switch_to.new_window("window")
        self._window, port = browser.current_window_handle, urlsplit(link).port
        self.wifi = WiFi(port)
        self.turn(UPRIGHT)
        self.command("Emulation.setTouchEmulationEnabled", enabled=True)
        self.command("Page.addScriptToEvaluateOnNewDocument", source=WRONG_CLOCK % (1000 * clock_error))
        browser.get(link.replace(f":{port}/", f":{self.wifi.port}/"))

    @property
    def browser(self):
        if self._browser.current_window_handle != self._window:
            self._browser.switch_to.window(self._window)
        return self._browser

    def command(self, name, **fields):
        return self.browser.execute_cdp_cmd(name, fields)

    def script(self, source, *arguments):
        return self.browser.execute_script(source, *arguments)

    def turn(self, size, sharpness=1):
        width, height = size
        metrics = {"width": width, "height": height, "deviceScaleFactor": sharpness, "mobile": True}
        self.command("Emulation.setDeviceMetricsOverride", **metrics)

    def words(self):
        """Those that can be seen."""
        return self.script("return document.body.innerText")

    def until(self, condition, what):
        try:
            return self._wait_for(condition, what)
        except Exception:
            print(self.words())
            raise

    def reads(self, text):
        self.until(lambda: text in self.words(), repr(text))

    def touch(self, selector, *spots):
        """A finger goes down, along and up. Spots are shares of the element's width and height."""
        points = [
            self.until(lambda spot=spot: self.script(MIDDLE, selector, *spot), f"{selector} to be in reach")
            for spot in spots or [(0.5, 0.5)]
        ]
        for at, point in enumerate(points):
            self.command(
                "Input.dispatchTouchEvent", type="touchMove" if at else "touchStart", touchPoints=[point]
            )
        self.command("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def type(self, selector, text):
        self.touch(selector)
        self.until(
            lambda: self.script("return document.activeElement.matches(arguments[0])", selector), "the caret"
        )
        self.command("Input.insertText", text=text)

    def choose(self, selector, option):
        """A phone's own list of options is no part of the page, and so cannot be touched."""
        Select(self.browser.find_element("css selector", selector)).select_by_visible_text(option)

    @contextlib.contextmanager
    def locked(self):
        self.command("Page.setWebLifecycleState", state="frozen")
        yield
        self.command("Page.setWebLifecycleState", state="active")
        self.command("Emulation.setFocusEmulationEnabled", enabled=True)  # or it would stay hidden
