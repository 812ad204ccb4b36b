"""numpy_attention.py Q K V OUT: softmax(Q K' / sqrt(head)) V in fp32, from files to a file.

It prints the seconds that the work took, which leave out starting Python and importing NumPy.
"""
import sys
import time

import numpy as np

began = time.perf_counter()
q, k, v = (np.load(path).astype("float32") for path in sys.argv[1:4])
scores = (q * np.float32(q.shape[1] ** -0.5)) @ k.T
scores -= scores.max(axis=1, keepdims=True)
np.exp(scores, out=scores)
np.save(sys.argv[4], scores @ v / scores.sum(axis=1, keepdims=True))
print(time.perf_counter() - began)
