/* Steps: the stages of each model in use. */
#include "sim/events.h"

static es_status check_workers(const es_sim *sim) {
    for (int part = 0; part < sim->parts; part++)
        if (sim->workers[part].failed || sim->workers[part].router.failed)
            return es_fail(ES_ERROR_MEMORY, "out of memory within a step, at %d animals",
                           sim->animals.table.count);
    return ES_OK;
}

static es_status run_stages(es_sim *sim, const es_model *model) {
    for (es_stage *const *stage = model->stages; *stage; stage++)
        ES_TRY((*stage)(sim));
    return check_workers(sim);
}

static es_status step(es_sim *sim) {
    sim->counters.steps++;
    sim->counters.animal_steps += sim->animals.table.count;
    ES_TRY(es_end_change(sim, es_begin_change(sim)));
    ES_EACH_MODEL (model, sim) {
        es_status status = run_stages(sim, model);
        ES_TRY(status == ES_ERROR_VALUE && model->fails_safely ? status : es_end_change(sim, status));
    }
    return es_end_change(sim, es_record_events(sim));
}

static es_status check_limits(const es_sim *sim) {
    if (sim->animals.table.count > sim->config.max_animals)
        return es_fail(ES_ERROR_LIMIT, "stopped at %.10g s: %d animals are more than max_animals = %lld",
                       es_time(sim), sim->animals.table.count, (long long)sim->config.max_animals);
    return ES_OK;
}

es_status es_sim_step(es_sim *sim, int64_t steps, double time_limit) {
    if (steps < 0 || steps > ES_MAX_STEPS - sim->counters.steps)
        return es_fail(ES_ERROR_VALUE, "a simulation can take 0 to %d steps in all", ES_MAX_STEPS);
    ES_TRY(es_begin_change(sim));
    ES_TRY(check_limits(sim));
    double deadline = es_clock() + time_limit;
    for (int64_t done = 0; done < steps; done++) {
        ES_TRY(es_record_due(sim));
        ES_TRY(step(sim));
        ES_TRY(check_limits(sim));
        if (es_record_full(sim) || es_clock() > deadline)
            break;
    }
    return ES_OK;
}
