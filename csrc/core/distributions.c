#include "core/distributions.h"

#include "core/elementary.h"

double es_waiting_time(double draw) {
    double logarithm;
    es_logs(false, 1, &(double){1 - draw}, &logarithm);
    return -logarithm;
}

int es_list_firing(bool vector, int count, const double *draws, const double *expected,
                   uint8_t *restrict places) {
    double rests[ES_MOST_DRAWS], logarithms[ES_MOST_DRAWS];
    int possible = 0, firing = 0;
    for (int i = 0; i < count; i++) {
        places[possible] = (uint8_t)i;
        possible += draws[i] < expected[i];
    }
    if (possible <= 0)
        return 0;
    for (int k = 0; k < possible; k++)
        rests[k] = 1 - draws[places[k]];
    es_logs(vector, possible, rests, logarithms);
    for (int k = 0; k < possible; k++) {
        int i = places[firing] = places[k];
        firing += (draws[i] < expected[i] * (1 - expected[i] / 2)) | (-logarithms[k] < expected[i]);
    }
    return firing;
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
