/* The user's own rules. */
#ifndef ES_FORMULAS_PROCESSES_H
#define ES_FORMULAS_PROCESSES_H

#include "sim/state.h"

/* Runs those that are due, in their order. One that fails with a bad value has changed nothing. */
es_status es_run_processes(es_sim *sim);

#endif
