/* Kiln's C API: load a kernel, launch it, and read its results and findings back.
 * Link with -lkiln. Use one machine from one thread at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The same numbers as the exit status of `kiln run`. */
typedef enum {
  KILN_OK = 0,
  KILN_FINDINGS = 1,  /* the kernels ended, with error findings */
  KILN_BAD_INPUT = 2, /* see kiln_last_error() */
  KILN_UNFINISHED = 3 /* a fault, a deadlock or a spent budget; the machine runs no more */
} KilnStatus;

typedef struct KilnMachine KilnMachine;
typedef struct KilnImage KilnImage;

typedef enum { KILN_SIGNED, KILN_UNSIGNED, KILN_REAL, KILN_STRUCT } KilnArgumentKind;

/* A GM address is a KILN_UNSIGNED of 8 bytes. */
typedef struct {
  uint32_t kind; /* a KilnArgumentKind */
  uint32_t bytes;
  const void* value;
} KilnArgument;

const char* kiln_version(void);
/* Why this thread's last failed call failed. */
const char* kiln_last_error(void);

/* `chip` is "220x", "351x", a profile's path, or NULL for KILN_CHIP or else 220x.
 * Gives NULL on failure. */
KilnMachine* kiln_open(const char* chip);
void kiln_close(KilnMachine* machine);

/* Assembly, C++ or an ELF image. `flags` is NULL, or "-DNAME=VALUE" and "-IDIR" strings that end
 * with NULL. The image lives as long as the machine. Gives NULL on failure. */
const KilnImage* kiln_load(KilnMachine* machine, const char* path, const char* const* flags);

/* Zeroed GM; `name` appears in findings. Gives 0 on failure. */
uint64_t kiln_alloc(KilnMachine* machine, const char* name, uint64_t bytes);
KilnStatus kiln_free(KilnMachine* machine, uint64_t address);
KilnStatus kiln_write(KilnMachine* machine, uint64_t address, const void* source, uint64_t bytes);
KilnStatus kiln_read(KilnMachine* machine, uint64_t address, void* destination, uint64_t bytes);

/* Queues a kernel after the earlier ones. `kernel` may be NULL if the image has only one. */
KilnStatus kiln_launch(KilnMachine* machine, const KilnImage* image, const char* kernel,
                       uint32_t blocks, const KilnArgument* arguments, size_t count);
/* Runs what is queued. The status covers everything that the machine has run. */
KilnStatus kiln_synchronize(KilnMachine* machine);

/* The JSON of `kiln run --report`, and the findings as text. Good until the next such call. */
const char* kiln_report(KilnMachine* machine);
const char* kiln_findings(KilnMachine* machine);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
