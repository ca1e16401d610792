/* Run before the build, with its options. It names each way in which the arithmetic is not IEEE 754's. */
#include <float.h>
#include <math.h>
#include <stdio.h>

/* Volatile, so that the compiler cannot work the answers out beforehand. */
static volatile float zero = 0, one = 1, five = 5, large = 0x1p30f, near_one = 1 + 0x1p-13f, tiny = FLT_MIN;

static int fault(int found, const char *name) {
    if (found)
        printf("The compiler %s.\n", name);
    return found;
}

int main(void) {
    float big = large, a = near_one;
    volatile float square = a * a, b = a, subnormal = tiny / 2;
    int faults = fault(FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16, "uses x87 arithmetic (-mfpmath=387)");
    faults += fault(sizeof 0.1 != sizeof(double), "shortens constants (-fsingle-precision-constant)");
    faults += fault(!isnan(zero / zero), "assumes that every number is finite (-ffinite-math-only)");
    faults += fault((one + big) - big != 0, "reorders sums (-ffast-math)");
    faults += fault(five / 3 != 0x1.aaaaaap0f, "multiplies instead of dividing (-ffast-math)");
    faults += fault(b * b - square != 0, "fuses multiplication and addition (-ffp-contract=fast)");
    faults += fault(subnormal * 2 != tiny, "flushes tiny numbers to zero (-Ofast, -ffast-math)");
    return faults != 0;
}
