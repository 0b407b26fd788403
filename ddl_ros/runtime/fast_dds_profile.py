"""Reads Fast DDS's XML profiles, and adds to them. No ROS."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ddl_ros.errors import Refusal

SYNONYMS = {"publisher": "data_writer"}


def read_profiles(files: Iterable[Path]) -> Element:
    """One <dds> element with all that the files hold, in order, and without XML namespaces."""
    joined = Element("dds")
    for file in files:
        try:
            root = ElementTree.fromstring(file.read_bytes().strip() or b"<dds/>")
        except (OSError, ElementTree.ParseError, LookupError, ValueError) as error:
            raise Refusal(f"{file} cannot be read ({error})") from None
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        joined.extend(list(root) if root.tag == "dds" else [root])
    return joined


def make_super_client(profiles: Element) -> None:
    """A discovery server tells a plain client only about the topics that it already uses."""
    for protocol in profiles.iter("discoveryProtocol"):
        if (protocol.text or "").strip() == "CLIENT":
            protocol.text = "SUPER_CLIENT"


def add_defaults(profiles: Element, ours: Element) -> None:
    """Give the default participant and writer those of our settings that they do not make themselves."""
    for profile in ours.iterfind("profiles/*"):
        defaults = [
            each
            for each in profiles.iterfind(".//*[@is_default_profile='true']")
            if SYNONYMS.get(each.tag, each.tag) == profile.tag
        ]
        for default in defaults:
            _fill(default, profile)
        if not defaults:
            ElementTree.SubElement(profiles, "profiles").append(profile)


def _fill(theirs: Element, ours: Element) -> None:
    for child in ours:
        same = [each for each in theirs.findall(child.tag) if each.findtext("name") == child.findtext("name")]
        if not same:
            theirs.append(child)
        elif child.find("sec") is None:  # half of our duration and half of theirs would be neither's
            _fill(same[0], child)
