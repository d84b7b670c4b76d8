import tensorflow as tf

inputs = (
    tf.reshape(
        tf.constant([b"", b"a b c d e f g h i", b"", b"", b"a b c d e f g h i"], tf.string), (1, 5)
    ),
    tf.reshape(
        tf.constant(
            [b"", b"a b c d e f g h i", b"a b c d e f g h i", b"a b c d e f g h i", b""], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant([b"", b"a b c d e f g h i", b"", b"", b"a b c d e f g h i"], tf.string), (1, 5)
    ),
    tf.reshape(
        tf.constant(
            [b"", b"", b"a b c d e f g h i", b"a b c d e f g h i", b"a b c d e f g h i"], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [
                b"a b c d e f g h i",
                b"a b c d e f g h i",
                b"",
                b"a b c d e f g h i",
                b"a b c d e f g h i",
            ],
            tf.string,
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [b"a b c d e f g h i", b"", b"a b c d e f g h i", b"", b"a b c d e f g h i"], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant([b"", b"a b c d e f g h i", b"a b c d e f g h i", b"", b""], tf.string), (1, 5)
    ),
    tf.reshape(
        tf.constant([b"a b c d e f g h i", b"", b"a b c d e f g h i", b"", b""], tf.string), (1, 5)
    ),
    tf.reshape(
        tf.constant(
            [b"", b"", b"a b c d e f g h i", b"a b c d e f g h i", b"a b c d e f g h i"], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [b"", b"a b c d e f g h i", b"a b c d e f g h i", b"", b"a b c d e f g h i"], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [b"", b"a b c d e f g h i", b"a b c d e f g h i", b"", b"a b c d e f g h i"], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [b"a b c d e f g h i", b"", b"a b c d e f g h i", b"a b c d e f g h i", b""], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [
                b"a b c d e f g h i",
                b"",
                b"a b c d e f g h i",
                b"a b c d e f g h i",
                b"a b c d e f g h i",
            ],
            tf.string,
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant([b"a b c d e f g h i", b"", b"a b c d e f g h i", b"", b""], tf.string), (1, 5)
    ),
    tf.reshape(
        tf.constant([b"", b"", b"a b c d e f g h i", b"", b"a b c d e f g h i"], tf.string), (1, 5)
    ),
    tf.reshape(
        tf.constant(
            [b"", b"a b c d e f g h i", b"a b c d e f g h i", b"", b"a b c d e f g h i"], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [
                b"a b c d e f g h i",
                b"a b c d e f g h i",
                b"",
                b"a b c d e f g h i",
                b"a b c d e f g h i",
            ],
            tf.string,
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [
                b"a b c d e f g h i",
                b"",
                b"a b c d e f g h i",
                b"a b c d e f g h i",
                b"a b c d e f g h i",
            ],
            tf.string,
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant([b"a b c d e f g h i", b"", b"", b"a b c d e f g h i", b""], tf.string), (1, 5)
    ),
    tf.reshape(tf.constant([b"", b"a b c d e f g h i", b"", b"", b""], tf.string), (1, 5)),
    tf.reshape(
        tf.constant(
            [b"a b c d e f g h i", b"", b"a b c d e f g h i", b"", b"a b c d e f g h i"], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [b"a b c d e f g h i", b"", b"a b c d e f g h i", b"", b"a b c d e f g h i"], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [b"", b"a b c d e f g h i", b"a b c d e f g h i", b"a b c d e f g h i", b""], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant([b"a b c d e f g h i", b"a b c d e f g h i", b"", b"", b""], tf.string), (1, 5)
    ),
    tf.reshape(tf.constant([b"", b"", b"", b"", b"a b c d e f g h i"], tf.string), (1, 5)),
    tf.reshape(tf.constant([b"", b"", b"", b"", b"a b c d e f g h i"], tf.string), (1, 5)),
    tf.reshape(tf.constant([b"", b"", b"", b"a b c d e f g h i", b""], tf.string), (1, 5)),
    tf.reshape(
        tf.constant([b"a b c d e f g h i", b"", b"", b"a b c d e f g h i", b""], tf.string), (1, 5)
    ),
    tf.reshape(
        tf.constant(
            [
                b"",
                b"a b c d e f g h i",
                b"a b c d e f g h i",
                b"a b c d e f g h i",
                b"a b c d e f g h i",
            ],
            tf.string,
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [b"", b"a b c d e f g h i", b"a b c d e f g h i", b"", b"a b c d e f g h i"], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [
                b"a b c d e f g h i",
                b"a b c d e f g h i",
                b"",
                b"a b c d e f g h i",
                b"a b c d e f g h i",
            ],
            tf.string,
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant(
            [b"a b c d e f g h i", b"", b"", b"a b c d e f g h i", b"a b c d e f g h i"], tf.string
        ),
        (1, 5),
    ),
    tf.reshape(
        tf.constant([b"a b c d e f g h i", b"a b c d e f g h i", b"", b"", b""], tf.string), (1, 5)
    ),
)
tf.sparse.cross(inputs, separator="f")
