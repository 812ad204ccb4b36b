// flash.s with no stage running ahead: the Cube and the vector units wait for each other at each step.

        .equ    AHEAD, 0
        .include "flash.s"
