// bank_conflict.s with its second source moved by one repeat, into banks that the first leaves free.

        .equ    SKEW, 256
        .include "bank_conflict.s"
