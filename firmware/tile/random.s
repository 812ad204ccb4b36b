// Philox4x32-10 for the key and counters of the known-answer tests that come with Random123.

        .include "emit.inc"

        .tile   words, ub, u32, 1x4

        .kernel random, aiv, out:ptr
        emit    x0, words, 1, 4, 4, trandom, words, 0
        emit    x0, words, 1, 4, 4, trandom, words, -1, -1, -1
        emit    x0, words, 1, 4, 4, trandom, words, 0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e
        ret
