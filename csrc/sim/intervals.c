#include "sim/intervals.h"

#include "core/calendar.h"

bool es_interval_ends(const es_sim *sim, int64_t every) {
    if (every > 0)
        return sim->counters.steps % every == 0;
    double years = -(double)every, passed = years * nearbyint(es_time(sim) / (years * 365.2425 * ES_DAY));
    double due = es_seconds_to_anniversary(sim->formulas.start, (int64_t)passed);
    return nearbyint(due / sim->config.dt) == (double)sim->counters.steps;
}

double es_interval_seconds(const es_sim *sim, int64_t every) {
    return every > 0 ? es_seconds(sim, every) : fmax(-(double)every * 365.25 * ES_DAY, sim->config.dt);
}
