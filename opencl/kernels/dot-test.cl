/* The self-test of an instruction for 16-bit integer products. The result is 1 if the driver can
 * compile the instruction, and its results equal those of add_products_portably() on @words. */
#include "common.h"
#include "dot.h"

KERNEL (1, 1)
run (PLAN, TENSOR (y), global const intv *words, int n_vectors)
{
  bool agrees = HAS_DOT_INSTRUCTION;

  for (int i = 0; i + 2 < n_vectors; i++) {
    intv start = words[i + 2] >> 16;

    agrees &= all (add_products (start, words[i], words[i + 1]) ==
        add_products_portably (start, words[i], words[i + 1]));
  }
  if (rows[0].batch > 0)
    *OPEN (y).data = agrees;
}
