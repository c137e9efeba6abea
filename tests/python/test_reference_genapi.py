"""Vendors' descriptions as gpugrab reads them, against the reference GenApi on the same twin."""

import math
import os
import socket
import struct
import tarfile
from pathlib import Path

import gpugrab
import pytest

genapi = pytest.importorskip("genicam.genapi")

DATA = os.environ.get("GPUGRAB_TEST_DATA")
ARCHIVE = Path(DATA or "") / "camera-xml.tar.xz"
if DATA is None or not ARCHIVE.exists():
    pytest.skip("GPUGRAB_TEST_DATA has no camera-xml.tar.xz", allow_module_level=True)

with tarfile.open(ARCHIVE) as archive:
    DESCRIPTIONS = {
        Path(member.name).stem: archive.extractfile(member).read()
        for member in archive
        if member.name.endswith(".xml")
    }
# A frame grabber's own modules are no cameras, and GigE Vision cannot address their registers.
DESCRIPTIONS = {name: text for name, text in DESCRIPTIONS.items() if b'"Width"' in text}

Access = genapi.EAccessMode
Type = genapi.EInterfaceType


class Port(genapi.AbstractPort):
    """Reads the twin's registers over GigE Vision, which needs no control of it."""

    def __init__(self, address):
        super().__init__()
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.settimeout(60)
        self.socket.connect((address.removeprefix("gige:"), 3956))

    def read(self, address, length):
        data = b""
        while len(data) < length:
            size = min(length - len(data), 512)
            where = (address + len(data)) & 0xFFFFFFFF
            self.socket.send(struct.pack(">BBHHHIHH", 0x42, 1, 0x84, 8, 1, where, 0, size))
            data += self.socket.recv(576)[12:].ljust(size, b"\0")
        return data

    def write(self, address, value):
        raise AssertionError("The reference only reads")

    def get_access_mode(self):
        return Access.RW


def list_features(category):
    for feature in category.features:
        if feature.node.principal_interface_type == Type.intfICategory:
            yield from list_features(feature)
        else:
            yield feature


def is_close(a, b):
    return a == b or math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-9)


def compare(reference, ours):
    """Yields what differs."""
    kind, access = reference.node.principal_interface_type, reference.get_access_mode()
    if ours.writable != (access in (Access.RW, Access.WO)):
        yield f"writable is {ours.writable}, but the access mode {access!r}"
    if kind == Type.intfICommand:
        return
    try:
        value = reference.to_string() if kind == Type.intfIRegister else reference.value
    except genapi.GenericException as error:
        # The reference cannot parse a minus after a question mark, which one vendor writes.
        value = ours.value if "Logical expression error" in str(error) else None
    if value is None or ours.value is None:
        if value != ours.value:
            yield f"the value is {ours.value!r}, not {value!r}"
        return

    if kind in (Type.intfIInteger, Type.intfIFloat):
        given, wanted = [ours.value], [value]
        if ours.writable:
            increment = reference.inc if kind == Type.intfIInteger or reference.has_inc() else 0
            given += ours.range
            wanted += [reference.min, reference.max, increment]
        if not all(map(is_close, given, wanted)):
            yield f"value and range are {given}, not {wanted}"
    elif kind == Type.intfIEnumeration:
        if (ours.value, sorted(ours.choices)) != (value, sorted(reference.symbolics)):
            yield f"it is {ours.value} of {ours.choices}, not {value} of {reference.symbolics}"
    elif ours.value != value and (kind != Type.intfIString or value.isprintable()):
        yield f"the value is {ours.value!r}, not {value!r}"


def find_differences(node_map, camera):
    listed = set(camera.list_features())
    for reference in list_features(node_map.get_node("Root")):
        name = reference.node.name
        if reference.get_access_mode() == Access.NI:
            if name in listed:
                yield f"{name} is not implemented"
        elif name not in listed:
            yield f"{name} is missing"
        else:
            yield from (f"{name}: {text}" for text in compare(reference, camera.describe(name)))


@pytest.mark.parametrize("model", DESCRIPTIONS)
def test_values_ranges_and_access_modes(model, tmp_path):
    text = DESCRIPTIONS[model]
    (tmp_path / "camera.xml").write_bytes(text)
    node_map = genapi.NodeMap()
    node_map.load_xml_from_string(text[text.index(b"<") :].decode(errors="replace"))

    with (
        gpugrab.Simulator(twin=tmp_path / "camera.xml") as twin,
        gpugrab.Camera(twin.address) as camera,
    ):
        port = Port(twin.address)
        assert node_map.connect(port, "Device")
        with port.socket:
            assert list(find_differences(node_map, camera)) == []
