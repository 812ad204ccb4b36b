// Scalar code that is mostly loads, stores and branches: a Shell sort of pseudo-random words.
#pragma once

enum { kWords = 2048 };

static inline unsigned sort_rounds(unsigned* words, unsigned rounds) {
  unsigned state = 1;
  unsigned digest = 0;
  for (unsigned round = 0; round < rounds; ++round) {
    for (int i = 0; i < kWords; ++i) words[i] = state = state * 1664525 + 1013904223;
    for (int gap = 1093; gap > 0; gap /= 3) {
      for (int i = gap; i < kWords; ++i) {
        const unsigned word = words[i];
        int j = i;
        for (; j >= gap && words[j - gap] > word; j -= gap) words[j] = words[j - gap];
        words[j] = word;
      }
    }
    for (int i = 0; i < kWords; ++i) digest = digest * 31 + words[i];
  }
  return digest;
}
