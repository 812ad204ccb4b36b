// Macros for tile kernels. They use x16 and x17.

// Pipe `to` waits for everything that pipe `from` has been given so far.
        .macro  sync from, to, id=0
        set_flag \from, \to, \id
        wait_flag \from, \to, \id
        .endm

// size = min(end - start, most): the tile at `start`, cut short at a ragged edge.
        .macro  extent size, start, end, most
        sub     \size, \end, \start
        mov     x16, #\most
        cmp     \size, x16
        csel    \size, \size, x16, lo
        .endm

// count = the tiles of `size` that cover `total`.
        .macro  tiles_in count, total, size
        mov     x16, #\size
        add     \count, \total, #\size - 1
        udiv    \count, \count, x16
        .endm

// This block's range [first, last) of `total` items.
        .macro  my_share first, last, total
        core_info x16, block
        core_info x17, blocks
        mul     \first, x16, \total
        add     \last, \first, \total
        udiv    \first, \first, x17
        udiv    \last, \last, x17
        .endm

// This AIV's half of `total` rows: `count` of them from `first`.
        .macro  my_half first, count, total
        core_info x16, sub_block
        add     x17, \total, #1
        lsr     x17, x17, #1
        mul     \first, x16, x17
        sub     \count, \total, \first
        cmp     \count, x17
        csel    \count, \count, x17, lo
        .endm
