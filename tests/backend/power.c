/* The CPU's own power function. */
#include "backend/cpu/rows/power.h"

#include "support/harness.h"

static const float exponents[] = {0.01f, 0.1f, 1 / 2.4f, 1 / 2.2f, 1, 2.2f, 10};

START_TEST (is_exact_at_both_ends)
{
  for (gsize i = 0; i < G_N_ELEMENTS (exponents); i++)
    ck_assert (power (0, exponents[i]) == 0 && power (1, exponents[i]) == 1);
}
END_TEST

START_TEST (is_within_a_millionth_between_them)
{
  for (gsize i = 0; i < G_N_ELEMENTS (exponents); i++)
    for (uint32_t bits = gg_px_float_to_bits (FLT_MIN); bits < gg_px_float_to_bits (1);
         bits += 4099) {
      double base = gg_px_float_from_bits (bits), wanted = pow (base, exponents[i]);
      double got = power ((float) base, exponents[i]);

      REQUIRE (fabs (got - wanted) <= 1e-6 * wanted + 2 * FLT_MIN, "%g ^ %g is %.9g, not %.9g",
               base, exponents[i], got, wanted);
    }
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, is_exact_at_both_ends, is_within_a_millionth_between_them)
