import mmap
import ctypes
import numpy
import tensorflow as tf


def fenced(call, side, slack):

    def place(x):
        array = numpy.asarray(x)
        memory = fenced_memory(array.nbytes, side, slack + (side == "end") * (-array.nbytes % 64))
        placed = numpy.frombuffer(memory, array.dtype).reshape(array.shape)
        placed[...] = array
        return tf.experimental.dlpack.from_dlpack(placed.__dlpack__())

    return lambda *inputs: call(*[place(x) if 0 not in x.shape else x for x in inputs])


def fenced_memory(size, side, slack):
    """A buffer that starts or ends at a page which cannot be touched."""
    page = mmap.PAGESIZE
    end = page * ((size + slack) // page + 2)
    block = mmap.mmap(-1, end + page)
    address = ctypes.addressof(ctypes.c_char.from_buffer(block))
    for offset in (0, end):
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(address + offset), page, 0)
    start = page + slack if side == "start" else end - slack - size
    return memoryview(block)[start : start + size]


def call(values, weights):
    return tf.raw_ops.RaggedBincount(splits=[0, 32768], values=values, size=2, weights=weights)


values = tf.constant(numpy.full((2, 4, 4096), 1), tf.int64)
weights = tf.constant(1.0, tf.float32)
fenced(call, "start", 0)(values, weights)
