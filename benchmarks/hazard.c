/* The hazard of formulas.py, as one would write it in C. */
#include <math.h>
#include <stdint.h>

void hazard(int64_t count, const float *restrict age, const float *restrict hunger, const float *restrict x,
            const float *restrict y, const double *restrict layer, int32_t columns, float cell_size,
            double *restrict rates) {
    for (int64_t i = 0; i < count; i++) {
        double minutes = age[i] / 60.0,
               danger = layer[(int32_t)(y[i] / cell_size) * columns + (int32_t)(x[i] / cell_size)];
        rates[i] = (0.03 + 0.6 * exp(-3 * minutes) + 0.002 * exp(0.35 * minutes) +
                    danger * pow(hunger[i] / 100.0 + 0.01, 1.5)) /
                   60;
    }
}
