/* The on-chip buffers of 351x. Each is an address space of its own. */
MEMORY {
  ub        : ORIGIN = 0, LENGTH = 256K
  l1        : ORIGIN = 0, LENGTH = 512K
  l0a       : ORIGIN = 0, LENGTH = 64K
  l0b       : ORIGIN = 0, LENGTH = 64K
  l0c       : ORIGIN = 0, LENGTH = 256K
  bt        : ORIGIN = 0, LENGTH = 4K
  fb        : ORIGIN = 0, LENGTH = 4K
  l0a_scale : ORIGIN = 0, LENGTH = 4K
  l0b_scale : ORIGIN = 0, LENGTH = 4K
  ssbuf     : ORIGIN = 0, LENGTH = 3K
}

INCLUDE sections.ld
