#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Print the CoreSight components of a device tree blob as an SSDT, in ASL.

The format is that of "ACPI for CoreSight" (Arm DEN0067).

usage: ssdt.py DTB
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import libfdt

GRAPH_UUID = "ab02a46b-74c7-45a2-bd68-f7d344ef2153"
CORESIGHT_UUID = "3ecbc8b6-1d0e-4fb3-8107-e627f805c6cd"
PROPERTIES_UUID = "daffd814-6eba-4d8c-8a91-bc9bbf4aa301"

HIDS = {
    "arm,coresight-etm4x": "ARMHC500",
    "arm,coresight-tmc": "ARMHC97C",
    "arm,coresight-static-funnel": "ARMHC9FE",
    "arm,coresight-dynamic-funnel": "ARMHC9FF",
    "arm,coresight-static-replicator": "ARMHC985",
    "arm,coresight-dynamic-replicator": "ARMHC98D",
    "arm,coresight-tpiu": "ARMHC979",
    "arm,coresight-catu": "ARMHC9CA",
}
# A SoC-600 ETR has an ID of its own.
SOC600_ETR_PART = 0x9E8
SOC600_ETR_HID = "ARMHC501"

DIRECTIONS = {"in-ports": 0, "out-ports": 1}


class Board:
    """A device tree, whose nodes are offsets into the blob."""

    def __init__(self, blob: bytes) -> None:
        self.fdt = libfdt.Fdt(blob)
        self.cpus = [node for node in self.children(self.fdt.path_offset("/cpus"))
                     if self.fdt.get_name(node).startswith("cpu@")]
        self.components = list(self.find_components(0))

    def children(self, node: int) -> Iterator[int]:
        child = self.fdt.first_subnode(node, libfdt.QUIET_NOTFOUND)
        while child >= 0:
            yield child
            child = self.fdt.next_subnode(child, libfdt.QUIET_NOTFOUND)

    def find_components(self, node: int) -> Iterator[int]:
        if self.compatible(node).startswith("arm,coresight-"):
            yield node
        for child in self.children(node):
            yield from self.find_components(child)

    def value(self, node: int, name: str) -> bytes | None:
        found = self.fdt.getprop(node, name, libfdt.QUIET_NOTFOUND)
        return None if isinstance(found, int) else bytes(found)

    def number(self, node: int, name: str) -> int:
        return int.from_bytes(self.value(node, name) or b"", "big")

    def compatible(self, node: int) -> str:
        return (self.value(node, "compatible") or b"").split(b"\0")[0].decode()

    def follow(self, node: int, name: str) -> int:
        return int(self.fdt.node_offset_by_phandle(self.number(node, name)))

    def path(self, node: int) -> str:
        """A trace unit is a child of its CPU's device, which QEMU names."""
        scope = "\\_SB"
        if self.value(node, "cpu"):
            scope += f".C{self.cpus.index(self.follow(node, 'cpu')):03X}"
        return f"{scope}.T{self.components.index(node):03X}"

    def hid(self, node: int) -> str:
        if self.number(node, "arm,primecell-periphid") & 0xFFF == SOC600_ETR_PART:
            return SOC600_ETR_HID
        if self.compatible(node) not in HIDS:
            sys.exit(f"ssdt.py: no ACPI ID is known for {self.compatible(node)}")
        return HIDS[self.compatible(node)]

    def links(self, node: int) -> Iterator[str]:
        parent = self.fdt.parent_offset
        for ports in self.children(node):
            direction = DIRECTIONS[self.fdt.get_name(ports)]
            for port in self.children(ports):
                far_port = parent(self.follow(next(self.children(port)), "remote-endpoint"))
                yield (f"Package () {{ {self.number(port, 'reg')}, "
                       f"{self.number(far_port, 'reg')}, "
                       f"{self.path(parent(parent(far_port)))}, {direction} }}")

    def data(self, node: int) -> Iterator[str]:
        links = list(self.links(node))
        yield f'ToUUID ("{GRAPH_UUID}"),'
        yield f'Package () {{ 0, 1, Package () {{ 1, ToUUID ("{CORESIGHT_UUID}"), {len(links)},'
        yield from (f"    {link}," for link in links)
        yield "} },"
        if self.value(node, "arm,scatter-gather") is not None:
            yield f'ToUUID ("{PROPERTIES_UUID}"),'
            yield 'Package () { Package () { "arm-armhc97c-sg-enable", 1 } },'

    def device(self, node: int) -> Iterator[str]:
        yield f"Device ({self.path(node)}) {{"
        yield f'    Name (_HID, "{self.hid(node)}")'
        yield f"    Name (_UID, {self.components.index(node)})"
        yield f"    Name (_CCA, {int(self.value(node, 'dma-coherent') is not None)})"
        if self.value(node, "reg"):
            address, size = divmod(self.number(node, "reg"), 1 << 64)
            yield "    Name (_CRS, ResourceTemplate () {"
            yield f"        Memory32Fixed (ReadWrite, {address:#x}, {size:#x})"
            yield "    })"
        yield "    Name (_DSD, Package () {"
        yield from (f"        {line}" for line in self.data(node))
        yield "    })"
        yield "}"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: ssdt.py DTB")
    board = Board(Path(sys.argv[1]).read_bytes())

    print('DefinitionBlock ("", "SSDT", 2, "CORTAP", "TRACE", 1) {')
    for cpu in range(len(board.cpus)):
        print(f"    External (\\_SB.C{cpu:03X}, DeviceObj)")
    for node in board.components:
        for line in board.device(node):
            print(f"    {line}")
    print("}")


if __name__ == "__main__":
    main()
