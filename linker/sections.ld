/* Where the sections of an assembly source go, in order. A chip's own script adds its buffers.
   The three memories below are windows of memory_map.h. */
MEMORY {
  code    : ORIGIN = 0x01000000, LENGTH = 64M
  globals : ORIGIN = 0x08000000, LENGTH = 15M
  gm      : ORIGIN = 0x40000000, LENGTH = 1024M
}

SECTIONS {
  .text   : ALIGN(4)   { *(.text*) }   > code
  .rodata : ALIGN(16)  { *(.rodata*) } > code
  .data   : ALIGN(16)  { *(.data*) }   > globals
  .bss    : ALIGN(16)  { *(.bss*) }    > globals
  .gm     : ALIGN(512) { *(.gm*) }     > gm

  /* Tiles follow the section of their buffer, each on its alignment. */
  .ub        : ALIGN(32)   { *(.ub*) }    > ub
  .l1        : ALIGN(32)   { *(.l1*) }    > l1
  .l0a       : ALIGN(512)  { *(.l0a*) }   > l0a
  .l0b       : ALIGN(512)  { *(.l0b*) }   > l0b
  .l0c       : ALIGN(1024) { *(.l0c*) }   > l0c
  .bt        : ALIGN(64)   { *(.bt*) }    > bt
  .fb        : ALIGN(128)  { *(.fb*) }    > fb
  .l0a_scale : ALIGN(32)   { }            > l0a_scale
  .l0b_scale : ALIGN(32)   { }            > l0b_scale
  .ssbuf     : ALIGN(32)   { *(.ssbuf*) } > ssbuf
}
