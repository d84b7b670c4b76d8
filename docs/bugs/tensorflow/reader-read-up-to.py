# Found by tensorhound in tf.raw_ops.ReaderReadUpTo (tensorflow 2.22.1): SIGABRT in tensorflow::ReaderReadUpToOp::ComputeWithReader. Exits 0 once it is fixed, and 125 if it cannot tell.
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
    in_graph(tf.raw_ops.ReaderReadUpTo, reader_handle=lambda: tf.raw_ops.WholeFileReader(), queue_handle=lambda: tf.raw_ops.FIFOQueue(component_types=[tf.float32]))(num_records=-1)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    in_graph(tf.raw_ops.ReaderReadUpTo, reader_handle=lambda: tf.raw_ops.WholeFileReader(), queue_handle=lambda: tf.raw_ops.FIFOQueue(component_types=[tf.float32]))(num_records=0)  # must still work
print("The bug is gone.")
