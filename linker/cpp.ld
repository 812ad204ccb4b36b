/* The layout of a C++ image. `kiln cc` supplies MEMORY from linker/memory_map.h. */
PHDRS {
  code PT_LOAD FLAGS(5);
  globals PT_LOAD FLAGS(6);
  gm PT_LOAD FLAGS(6);
}

SECTIONS {
  .text : { *(.text .text.*) } >code :code
  .rodata : { *(.rodata .rodata.* .data.rel.ro .data.rel.ro.* .got) } >code :code
  .kiln.kernels : { KEEP(*(.kiln.kernels)) } >code :code

  /* Each kind of core constructs the globals of its own compilation. */
  .init_array : ALIGN(8) {
    __kiln_aic_constructors = .;
    KEEP(*.aic.o(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    __kiln_aic_constructors_end = .;
    __kiln_aiv_constructors = .;
    KEEP(*.aiv.o(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    __kiln_aiv_constructors_end = .;
  } >code :code

  .data : { *(.data .data.*) } >globals :globals
  .library : { *(.bss._ZN7AscendC* .bss._ZN4kiln*) } >globals :globals
  .bss : { *(.bss .bss.* COMMON) } >globals :globals
  .gm : { *(.gm .gm.constants) } >gm :gm

  .kiln.info 0 : { KEEP(*(.kiln.info)) }
  /DISCARD/ : { *(.eh_frame .gcc_except_table* .comment .note.* .ascend*) }
}
