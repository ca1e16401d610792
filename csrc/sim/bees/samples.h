/* What the bees write to the logs. */
#ifndef ES_BEES_SAMPLES_H
#define ES_BEES_SAMPLES_H

#include "sim/bees/bees.h"

es_status es_start_bee_logs(es_sim *sim, const es_recording *recording);
es_status es_record_trip(es_sim *sim, int32_t row, double efficiency, float circuits);
/* Takes a last count of its visits first. */
es_status es_remove_flower(es_sim *sim, int32_t row);

#endif
