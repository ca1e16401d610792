#include "core/distributions.h"

#include "core/elementary.h"

#define MOST_SUMMED_SHAPE 8      /* up to here, a whole shape is a sum of waiting times */
#define LEAST_CONCENTRATION 1e-6 /* below it, turns are even */

double es_waiting_time(double draw) {
    double logarithm;
    es_logs(false, 1, &(double){1 - draw}, &logarithm);
    return -logarithm;
}

/* By inversion, in parts small enough that exp(-mean) keeps its precision. */
int64_t es_poisson(es_random *random, double mean) {
    int64_t total = 0;
    for (int64_t parts = (int64_t)ceil(mean / 32), part = 0; part < parts; part++) {
        double each = mean / (double)parts, chance, draw = es_fine_uniform(random);
        es_exps(false, 1, &(double){-each}, &chance);
        for (int found = 1; draw >= chance && chance > 0; found++, total++) {
            draw -= chance;
            chance *= each / found;
        }
    }
    return total;
}

/* In (0, 1), from 32 bits. */
static inline double open_uniform(uint64_t bits) {
    return ((double)(uint32_t)bits + 0.5) * 0x1p-32;
}

ES_INLINE void point_along(int count, const float *restrict angles, float *restrict x, float *restrict y) {
    for (int i = 0; i < count; i++) {
        es_vec direction = es_direction(angles[i]);
        x[i] = direction.x;
        y[i] = direction.y;
    }
}
ES_KERNEL(point_along, (int count, const float *angles, float *x, float *y), (count, angles, x, y))

/* ---- Gamma ---- */

static bool is_summed(double shape) {
    return shape <= MOST_SUMMED_SHAPE && shape == (int)shape;
}

static double product_of_uniforms(es_random *stream, int count) {
    double product = 1;
    for (; count > 0; count -= 2) {
        uint64_t bits = es_random_bits(stream);
        product *= open_uniform(bits) * (count > 1 ? open_uniform(bits >> 32) : 1);
    }
    return product;
}

/* One try of Marsaglia and Tsang's (2000) method for each of the open draws. Returns how many stay open. */
static int try_gammas(bool vector, int count, int *open, es_random *streams, const double *shapes,
                      double *draws) {
    double uniforms[2 * ES_MOST_DRAWS], logs[2 * ES_MOST_DRAWS], cubes[ES_MOST_DRAWS],
        cube_logs[ES_MOST_DRAWS];
    float angles[ES_MOST_DRAWS], cosines[ES_MOST_DRAWS], sines[ES_MOST_DRAWS];
    for (int k = 0; k < count; k++) {
        uint64_t bits = es_random_bits(&streams[open[k]]);
        uniforms[k] = open_uniform(bits);
        uniforms[count + k] = open_uniform(bits >> 32);
        angles[k] = es_between(&streams[open[k]], -ES_PI, ES_PI);
    }
    es_logs(vector, 2 * count, uniforms, logs);
    point_along_on(vector, count, angles, cosines, sines);
    double *normals = uniforms, *centres = uniforms + count;
    for (int k = 0; k < count; k++) {
        normals[k] = sqrt(-2 * logs[k]) * cosines[k];
        centres[k] = shapes[open[k]] + (shapes[open[k]] < 1) - 1. / 3;
        double root = 1 + normals[k] / sqrt(9 * centres[k]);
        cubes[k] = root * root * root;
    }
    es_logs(vector, count, cubes, cube_logs);
    int left = 0;
    for (int k = 0; k < count; k++) {
        draws[open[k]] = centres[k] * cubes[k];
        open[left] = open[k];
        left += !(logs[count + k] < normals[k] * normals[k] / 2 + centres[k] * (1 - cubes[k] + cube_logs[k]));
    }
    return left;
}

/* A draw with a shape below 1 is one with a shape larger by 1, times a power of an even draw. */
static void lower_shapes(bool vector, int count, es_random *streams, const double *shapes, double *draws) {
    double bases[ES_MOST_DRAWS], exponents[ES_MOST_DRAWS], powers[ES_MOST_DRAWS];
    int lowered = 0;
    for (int i = 0; i < count; i++)
        if (shapes[i] < 1) {
            bases[lowered] = open_uniform(es_random_bits(&streams[i]));
            exponents[lowered++] = 1 / shapes[i];
        }
    if (lowered == 0)
        return;
    es_powers(vector, lowered, bases, exponents, powers);
    for (int i = 0, k = 0; i < count; i++)
        draws[i] *= shapes[i] < 1 ? powers[k++] : 1;
}

void es_gammas(bool vector, int count, es_random *streams, const double *shapes, double *draws) {
    double products[ES_MOST_DRAWS];
    int open[ES_MOST_DRAWS], left = 0;
    for (int i = 0; i < count; i++)
        if (is_summed(shapes[i]))
            products[i] = product_of_uniforms(&streams[i], (int)shapes[i]);
        else
            products[open[left++] = i] = 1;
    if (left < count)
        es_logs(vector, count, products, draws);
    for (int i = 0; left < count && i < count; i++)
        draws[i] = -draws[i];
    if (left == 0)
        return;
    while (left)
        left = try_gammas(vector, left, open, streams, shapes, draws);
    lower_shapes(vector, count, streams, shapes, draws);
}

/* ---- Von Mises ---- */

/* One try of Best and Fisher's (1979) method, whose envelope is a wrapped Cauchy distribution. It works with
 * the distances of r and of the cosine from 1, which keep their precision at any concentration. */
static bool try_turn(es_random *stream, double concentration, float *cosine, float *sine) {
    double kappa = fabs(concentration), hypotenuse = sqrt(1 + 4 * kappa * kappa);
    double above_one = (1 + 1 / (hypotenuse + 2 * kappa)) / (2 * kappa);
    es_vec half = es_direction(es_between(stream, -ES_PI, ES_PI) / 2);
    double near = (double)half.y * half.y, far = (double)half.x * half.x;
    double below_one = 2 * above_one * near / (above_one * (near + far) + 2 * far);
    double c = kappa * (above_one + below_one), draw = es_fine_uniform(stream);
    *cosine = (float)(concentration > 0 ? 1 - below_one : below_one - 1);
    *sine = copysignf((float)sqrt(fabs(below_one * (2 - below_one))), half.y);
    if (c * (2 - c) > draw)
        return true;
    double density;
    es_exps(false, 1, &(double){1 - c}, &density);
    return c * density > draw;
}

void es_turns(bool vector, int count, es_random *streams, const double *concentrations, float *cosines,
              float *sines) {
    float angles[ES_MOST_DRAWS];
    for (int i = 0; i < count; i++)
        angles[i] = es_between(&streams[i], -ES_PI, ES_PI);
    point_along_on(vector, count, angles, cosines, sines);
    for (int i = 0; i < count; i++)
        while (fabs(concentrations[i]) >= LEAST_CONCENTRATION &&
               !try_turn(&streams[i], concentrations[i], &cosines[i], &sines[i])) {
        }
}

void es_points_in_disc(bool vector, int count, es_random *streams, float *x, float *y) {
    float angles[ES_MOST_DRAWS];
    for (int i = 0; i < count; i++)
        angles[i] = es_between(&streams[i], -ES_PI, ES_PI);
    point_along_on(vector, count, angles, x, y);
    for (int i = 0; i < count; i++) {
        float radius = sqrtf(es_uniform(&streams[i]));
        x[i] *= radius;
        y[i] *= radius;
    }
}
