/* What a recording takes of the formulas: series, drivers, and layers that change. */
#ifndef ES_FORMULAS_SAMPLES_H
#define ES_FORMULAS_SAMPLES_H

#include "sim/state.h"

es_status es_start_formula_logs(es_sim *sim, const es_recording *recording);

#endif
