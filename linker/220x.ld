/* The on-chip buffers of 220x. Each is an address space of its own. */
MEMORY {
  ub        : ORIGIN = 0, LENGTH = 192K
  l1        : ORIGIN = 0, LENGTH = 512K
  l0a       : ORIGIN = 0, LENGTH = 64K
  l0b       : ORIGIN = 0, LENGTH = 64K
  l0c       : ORIGIN = 0, LENGTH = 128K
  bt        : ORIGIN = 0, LENGTH = 1K
  fb        : ORIGIN = 0, LENGTH = 2K
  l0a_scale : ORIGIN = 0, LENGTH = 0
  l0b_scale : ORIGIN = 0, LENGTH = 16K
  ssbuf     : ORIGIN = 0, LENGTH = 0
}

INCLUDE sections.ld
