# Found by tensorhound in tf.raw_ops.ScatterDiv (tensorflow 2.22.1): SIGFPE in tensorflow::functor::ScatterFunctorBase::operator. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf
def in_graph(operator, *variables, **handles):
    """Eager mode has no reference variables, so the operator runs in a graph of its own."""
    def placed(name, x):
        if isinstance(x, list):
            return [placed(name, item) for item in x]
        x = tf.constant(x.numpy(), x.dtype) if tf.is_tensor(x) else x
        return tf.compat.v1.Variable(x, use_resource=False)._ref() if name in variables else x
    def run(**inputs):
        inputs.update({name: x.value() for name, x in inputs.items() if isinstance(x, tf.Variable)})
        config = tf.compat.v1.ConfigProto(operation_timeout_in_ms=200)  # nothing feeds a queue
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
            made = {name: make() for name, make in handles.items()}
            outputs = operator(**made, **{name: placed(name, x) for name, x in inputs.items()})
            session.run([x.initializer for x in tf.compat.v1.global_variables()])
            results = tf.nest.flatten(session.run(outputs))
        return [tf.constant(result) for result in results if result is not None]
    return run
try:
    in_graph(tf.raw_ops.ScatterDiv, "ref")(ref=tf.constant([[[[1]]]], tf.int64), indices=tf.constant(0, tf.int64), updates=tf.constant([[[0]]], tf.int64))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    in_graph(tf.raw_ops.ScatterDiv, "ref")(ref=tf.constant(numpy.full((2, 2, 2, 2), 1.0), tf.float32), indices=tf.constant(1, tf.int64), updates=tf.constant(numpy.full((2, 2, 2), 1.0), tf.float32))  # must still work
print("The bug is gone.")
