/* Counts, gene statistics and frames of the present state. Sums run in row order, which is reproducible. */
#ifndef ES_SAMPLES_H
#define ES_SAMPLES_H

#include "sim/state.h"

es_status es_sample_counts(es_sim *sim);
es_status es_sample_genes(es_sim *sim);
es_status es_sample_frame(es_sim *sim);

#endif
