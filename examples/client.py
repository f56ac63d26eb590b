#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""A client of /dev/ptpool: it makes a pool, keeps a text in a block, and runs a batch."""

import ctypes
import errno
import fcntl
import sys
from ctypes import c_char, c_uint32, c_uint64
from io import FileIO

# From <linux/ptpool.h>. The ioctl numbers are encoded as on x86, Arm, RISC-V and s390.
MAGIC = 0xB9
READS, READS_AND_WRITES = 2, 3
CLASSIC = 1
OP_ALLOC, OP_REALLOC, OP_FREE, OP_READ, OP_WRITE = range(1, 6)
OP_HANDLE_OF = 2


class Config(ctypes.Structure):
    DIRECTION, NUMBER = READS_AND_WRITES, 0x70
    _fields_ = [("name", c_char * 64), ("reserve", c_uint64), ("limit", c_uint64),
                ("heap_size", c_uint64), ("max_request", c_uint64), ("arenas", c_uint32),
                ("flags", c_uint32), ("max_fast", c_uint32), ("reserved", c_uint32)]


class Op(ctypes.Structure):
    DIRECTION, NUMBER = READS_AND_WRITES, 0x71
    _fields_ = [("code", c_uint32), ("flags", c_uint32), ("handle", c_uint64), ("size", c_uint64),
                ("arg", c_uint64), ("data", c_uint64), ("heap", c_uint64), ("offset", c_uint32),
                ("chunk_size", c_uint32), ("step", c_uint32), ("effects", c_uint32)]


class Batch(ctypes.Structure):
    DIRECTION, NUMBER = READS_AND_WRITES, 0x72
    _fields_ = [("ops", c_uint64), ("count", c_uint32), ("op_size", c_uint32),
                ("flags", c_uint32), ("done", c_uint32)]


class Stats(ctypes.Structure):
    DIRECTION, NUMBER = READS, 0x73
    _fields_ = [("mapped", c_uint64), ("in_use", c_uint64), ("others", c_uint64 * 23)]


class Info(ctypes.Structure):
    DIRECTION, NUMBER = READS, 0x74
    _fields_ = [("version", c_char * 32), ("op_codes", c_uint64), ("max_request", c_uint64),
                ("pool_flags", c_uint32), ("op_flags", c_uint32), ("batch_max", c_uint32),
                ("dump_format", c_uint32)]


def control(device: FileIO, struct: ctypes.Structure) -> ctypes.Structure:
    """Makes the ioctl that takes this kind of struct, and returns the struct filled in."""
    command = struct.DIRECTION << 30 | ctypes.sizeof(struct) << 16 | MAGIC << 8 | struct.NUMBER
    fcntl.ioctl(device, command, struct)
    return struct


def keep_a_text(device: FileIO) -> None:
    block = control(device, Op(code=OP_ALLOC, size=100))
    print(f"100 bytes are in a chunk of {block.chunk_size} at {block.heap}+{block.offset:#x}")

    text = ctypes.create_string_buffer(b"hello")
    back = ctypes.create_string_buffer(len(text))
    control(device, Op(code=OP_WRITE, handle=block.handle, size=len(text),
                       data=ctypes.addressof(text)))
    # The block may move, and its handle stays the same.
    control(device, Op(code=OP_REALLOC, handle=block.handle, size=5000))
    control(device, Op(code=OP_READ, handle=block.handle, size=len(back),
                       data=ctypes.addressof(back)))
    print(f'after a realloc the block holds "{back.value.decode()}"')

    control(device, Op(code=OP_FREE, handle=block.handle))
    try:
        control(device, Op(code=OP_FREE, handle=block.handle))
    except OSError as error:
        if error.errno != errno.ESTALE:
            raise
        print("a second free is refused")


def run_a_batch(device: FileIO) -> None:
    # With OP_HANDLE_OF, handle is the index of an earlier operation.
    ops = (Op * 3)(Op(code=OP_ALLOC, size=1000), Op(code=OP_ALLOC, size=2000),
                   Op(code=OP_FREE, flags=OP_HANDLE_OF, handle=0))
    batch = Batch(ops=ctypes.addressof(ops), count=len(ops), op_size=ctypes.sizeof(Op))
    print(f"a batch ran {control(device, batch).done} operations")


def main() -> None:
    # Closing the file destroys the pool, with the block that is left.
    with FileIO("/dev/ptpool", "r+") as device:
        info = control(device, Info())
        config = control(device, Config(name=b"client", flags=CLASSIC))
        print(f"ptpool {info.version.decode()}, pool {config.name.decode()}")
        keep_a_text(device)
        run_a_batch(device)
        print(f"{control(device, Stats()).in_use} bytes are in use")


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"client: {error}")
