// Makes one call for `rappel run`: `executable REQUEST ANSWER`. Every number in the two files has 64 bits.
//
// The request holds the count of regions, each region's size and bytes, the count of outputs, and each output's rank
// and element size. The answer holds each output's record and then its elements. See lowering/src/invoke/mod.rs.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ALIGNMENT = 64, MAX_ELEMENTS = 1 << 26 };

void rappel_caller(void **regions);

static FILE *request, *answer;

static void require(int holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "the harness cannot %s\n", what);
    exit(1);
  }
}

static int64_t read_number(void) {
  int64_t number;
  require(fread(&number, sizeof number, 1, request) == 1, "read its request");
  return number;
}

// The region ends as near to an unmapped page as its alignment allows, so that most overruns fault.
static void *read_region(void) {
  size_t size = read_number(), page = sysconf(_SC_PAGESIZE);
  size_t padded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, mapped = (padded + page - 1) / page * page;
  char *pages = mmap(NULL, mapped + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED && mprotect(pages + mapped, page, PROT_NONE) == 0, "get memory");
  char *region = pages + mapped - padded;
  require(fread(region, 1, size, request) == size, "read its request");
  return region;
}

static void write_elements(const char *at, int64_t bytes, int64_t rank, const int64_t *sizes, const int64_t *strides) {
  if (rank == 0) {
    fwrite(at, bytes, 1, answer);
    return;
  }
  for (int64_t index = 0; index < *sizes; index++)
    write_elements(at + index * *strides * bytes, bytes, rank - 1, sizes + 1, strides + 1);
}

// Gives the next record.
static const int64_t *write_output(const int64_t *record) {
  int64_t rank = read_number(), bytes = read_number(), count = 1;
  const int64_t *sizes = record + 2, *strides = sizes + rank;
  for (int64_t axis = 0; axis < rank; axis++) {
    require(sizes[axis] >= 0 && sizes[axis] <= MAX_ELEMENTS && count * sizes[axis] <= MAX_ELEMENTS, "save so large an output");
    count *= sizes[axis];
  }
  fwrite(record, sizeof *record, 2 + 2 * rank, answer);
  if (count > 0)
    write_elements((const char *)(intptr_t)record[0] + record[1] * bytes, bytes, rank, sizes, strides);
  return strides + rank;
}

int main(int count, char **arguments) {
  // An emulator would otherwise leave a core file in the user's folder.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  require(count == 3 && (request = fopen(arguments[1], "rb")) && (answer = fopen(arguments[2], "wb")), "open its files");
  int64_t region_count = read_number();
  void **regions = calloc(region_count, sizeof *regions);
  require(regions != NULL, "get memory");
  for (int64_t at = 0; at < region_count; at++)
    regions[at] = read_region();

  rappel_caller(regions);

  const int64_t *record = regions[region_count - 1];
  for (int64_t left = read_number(); left > 0; left--)
    record = write_output(record);
  require(!ferror(answer) && fclose(answer) == 0, "write its answer");
  return 0;
}
