/* Products of 16-bit integers, two in each 32-bit word, summed in 32 bits. x86 does these at up to
 * twice the rate of f32. The sums are exact, so every way to compute them gives the same bits. */

/* The 32-bit words in a block of inputs, and the vectors that those words fill. */
#define DOT_WORDS (CLTTS_DOT_BLOCK / 2)
#define DOT_VECTORS (DOT_WORDS / WIDTH)

/* A driver may compile for an older CPU than the host's, and then has no such registers. Every
 * x86-64 CPU has pmaddwd for half of a vector of eight words. */
#if DOT > CLTTS_DOT_PORTABLE && defined(__clang__) && defined(__x86_64__) && \
    (WIDTH == 16 ? defined(__AVX512F__) : defined(__AVX2__) || DOT == CLTTS_DOT_MADD)
#define HAS_DOT_INSTRUCTION 1
#else
#define HAS_DOT_INSTRUCTION 0
#endif

INLINE intv
add_products_portably (intv sums, intv x, intv w)
{
  return sums + (x << 16 >> 16) * (w << 16 >> 16) + (x >> 16) * (w >> 16);
}

#if HAS_DOT_INSTRUCTION && !defined(__AVX2__)
INLINE int4
add_half_products (int4 sums, int4 x, int4 w)
{
  sums += __builtin_ia32_pmaddwd128 (as_short8 (x), as_short8 (w));
  /* This keeps the compiler from reordering the additions, for which it has too few registers. */
  __asm__("" : "+x"(sums));
  return sums;
}
#endif

/* With 16 registers, a register tile leaves none to spare. There the assembly is volatile, or the
 * compiler would load the next operands early, and keep some sums in memory to make room. */
INLINE intv
add_products (intv sums, intv x, intv w)
{
#if !HAS_DOT_INSTRUCTION
  return add_products_portably (sums, x, w);
#elif DOT == CLTTS_DOT_VNNI && WIDTH == 16
  __asm__("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(x), "v"(w));
  return sums;
#elif DOT == CLTTS_DOT_VNNI
  __asm__ volatile("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sums) : "x"(x), "x"(w));
  return sums;
#elif !defined(__AVX2__)
  return (intv) (add_half_products (sums.lo, x.lo, w.lo), add_half_products (sums.hi, x.hi, w.hi));
#else
  intv products;

  /* The addition is in assembly too: the compiler would reorder it and run out of registers. */
  __asm__ volatile("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
                   : "+v"(sums), "=&v"(products)
                   : "v"(x), "v"(w));
  return sums;
#endif
}

/* The value of one integer step, for inputs whose squares sum to @squares (a float or a vector).
 * The tiny addend prevents a division by zero on silence. NaN stays NaN. */
#define INPUT_SCALE(squares) (sqrt ((squares) + 1e-30f) * (1.0f / CLTTS_DOT_INPUT_LENGTH))

/* Rounds @low and @high, times @factor, to 16-bit integers, and packs each pair into one word. */
INLINE intv
round_to_words (floatv low, floatv high, float factor)
{
  /* Adding 1.5 * 2^23 rounds a float to an integer, which is then the last 16 bits. The low half
   * also gets 0x8000, so that it never borrows from the bits above; one xor removes both
   * addends. */
  const floatv large = 0x1.8p23f, offset = 0x1.8p23f + 0x8000;

  return as_intv (fma (low, (floatv) factor, offset)) ^ as_intv (offset) ^
      as_intv (fma (high, (floatv) factor, large)) << 16;
}
