"""The settings of the web page, from which teachers critique on their phones."""

from __future__ import annotations

from dataclasses import dataclass

from ddl_ros.schema import Declared, SettingRefusal, setting

REACHES = ("local", "lan")


@dataclass(frozen=True)
class WebSettings(Declared):
    """The page for phones. It is served only under web:=local or web:=lan."""

    reach: str = setting(
        "local", "This machine only, or all its networks. Follows from `web`.", choices=REACHES
    )
    port: int = setting(8087, "The port that the page is served on.", low=1, high=65535)
    host: str = setting("", "The name or address that links carry. Empty is this machine's own.")
    certificate: str = setting("", "A PEM file with a certificate for that host. With one, links are https.")
    key: str = setting("", "A PEM file with its private key, unless the certificate's file holds that.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.key and not self.certificate:
            raise SettingRefusal("key", "is of no use without a certificate")
        if not all(letter.isascii() and (letter.isalnum() or letter in ".-") for letter in self.host):
            raise SettingRefusal("host", f"must be a name or an IPv4 address alone, not '{self.host}'")
