#include "core/distributions.h"

#include "core/elementary.h"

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
