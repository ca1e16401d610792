#include "sim/bees/risks.h"

#include "sim/bees/colony.h"

es_status es_take_risks(es_sim *sim) {
    double seconds = es_slow_steps(sim) * sim->config.dt;
    if (seconds == 0)
        return ES_OK;
    const es_config *config = &sim->config;
    for (int32_t row = sim->bees.table.count - 1; row >= 0; row--) {
        es_vec at = es_bee_place(&sim->bees, row);
        double risk = config->bees.risk;
        for (const es_hazard *h = config->hazards; h < config->hazards + config->hazard_count; h++)
            if (at.x >= h->area[0] && at.y >= h->area[1] && at.x < h->area[2] && at.y < h->area[3])
                risk += h->risk;
        es_random random = es_random_for(sim, sim->bees.id[row], ES_FOR_RISK);
        if (es_chance_within(&random, risk, seconds) && es_is_outside(sim->bees.state[row])) {
            es_count_bee_death(sim, row);
            es_table_remove(&sim->bees.table, row);
        }
    }
    return ES_OK;
}
