import tensorflow as tf

tf.random.fixed_unigram_candidate_sampler(
    tf.constant(1, tf.int64), 1, 1, True, 1, num_shards=36028797018963968, unigrams=[1]
)
