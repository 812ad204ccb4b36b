// depthwise.s, fetching a tap's weights from GM each time that it uses them.

        .equ    REFETCH, 1
        .include "depthwise.s"
