# Found by tensorhound in tf.random.fixed_unigram_candidate_sampler (tensorflow 2.22.1): SIGFPE in tensorflow::FixedUnigramSampler::LoadFromUnigrams. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf
try:
    tf.random.fixed_unigram_candidate_sampler(tf.constant(numpy.array(1, tf.int64.as_numpy_dtype)), 1, 1, True, 1, num_shards=36028797018963968, unigrams=[1])
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.random.fixed_unigram_candidate_sampler(tf.constant(numpy.array([[1]], tf.int64.as_numpy_dtype)), 1, 1, True, 2, unigrams=[1, 1])  # must still work
print("The bug is gone.")
