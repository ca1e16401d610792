#include "sim/samples.h"

#include "sim/logs.h"

#include <string.h>

/* The counts have these under "removed" too. */
static es_status count_named_deaths(const es_sim *sim, int species, int64_t *removed) {
    es_named_death_log *log = &sim->recorder->named_deaths;
    const int64_t *deaths = sim->counters.species[species].deaths;
    for (int32_t cause = ES_CAUSES, row; cause < ES_MAX_CAUSES; cause++) {
        if (deaths[cause] == 0)
            continue;
        ES_TRY(es_log_append(sim->recorder, &log->table, 1, &row));
        log->time[row] = es_time(sim);
        log->species[row] = (uint8_t)species;
        log->cause[row] = (uint8_t)cause;
        log->deaths[row] = deaths[cause];
        *removed += deaths[cause];
    }
    return ES_OK;
}

static void count_states(const es_sim *sim, int32_t *states) {
    memset(states, 0, sizeof *states * sim->config.species_count * ES_STATES);
    const es_animals a = sim->animals;
    for (int32_t i = 0; i < a.table.count; i++)
        states[a.species[i] * ES_STATES + a.state[i]]++;
}

es_status es_sample_counts(es_sim *sim) {
    es_count_log *log = &sim->recorder->counts;
    int32_t row, species = sim->config.species_count;
    ES_TRY(es_log_append(sim->recorder, &log->table, 1, &row));
    log->time[row] = es_time(sim);
    for (int s = 0; s < species; s++) {
        const es_tally *tally = &sim->counters.species[s];
        size_t at = (size_t)row * species + s;
        log->alive[at] = tally->alive;
        log->added[at] = tally->added;
        log->births[at] = tally->births;
        log->matings[at] = tally->matings;
        memcpy(log->deaths + at * (ES_CAUSES - 1), tally->deaths + 1, (ES_CAUSES - 1) * sizeof *log->deaths);
        ES_TRY(count_named_deaths(sim, s, &log->deaths[at * (ES_CAUSES - 1) + ES_CAUSE_REMOVED - 1]));
    }
    if (log->states)
        count_states(sim, log->states + (size_t)row * species * ES_STATES);
    ES_EACH_MODEL (model, sim)
        if (model->count)
            model->count(sim, row);
    return ES_OK;
}

/* Sums are of differences from the first value: a gene that has fixed then shows exactly that value. */
typedef struct {
    double sum, squares, count;
    float first, min, max;
} moments;

static void take_moments(const es_sim *sim, const float *values, moments *by_species) {
    const uint8_t *species = sim->animals.species;
    for (int32_t i = 0; i < sim->animals.table.count; i++) {
        moments *m = &by_species[species[i]];
        if (m->count == 0)
            m->first = m->min = m->max = values[i];
        double difference = (double)values[i] - m->first;
        m->count++;
        m->sum += difference;
        m->squares += difference * difference;
        m->min = es_min(values[i], m->min);
        m->max = es_max(values[i], m->max);
    }
}

es_status es_sample_genes(es_sim *sim) {
    es_gene_log *log = &sim->recorder->genes;
    int32_t row, species = sim->config.species_count, genes = sim->config.gene_count;
    ES_TRY(es_log_append(sim->recorder, &log->table, 1, &row));
    log->time[row] = es_time(sim);
    for (int g = 0; g < genes; g++) {
        moments by_species[ES_MAX_SPECIES] = {0};
        take_moments(sim, es_gene_column(sim, g), by_species);
        for (int s = 0; s < species; s++) {
            moments m = by_species[s];
            size_t at = ((size_t)row * species + s) * genes + g;
            bool known = m.count > 0 && !isnan(m.sum);
            log->mean[at] = known ? m.first + m.sum / m.count : NAN;
            log->sd[at] = known ? sqrt(fabs(m.squares - m.sum * m.sum / m.count) / m.count) : NAN;
            log->min[at] = known ? m.min : NAN;
            log->max[at] = known ? m.max : NAN;
        }
    }
    return ES_OK;
}

es_status es_sample_frame(es_sim *sim) {
    es_recorder *recorder = sim->recorder;
    es_frame_log *log = &recorder->frames;
    for (int t = 0; t < recorder->framed_count; t++)
        ES_TRY(es_log_table(sim, &recorder->framed[t]));
    int32_t row;
    ES_TRY(es_log_append(recorder, &log->table, 1, &row));
    log->time[row] = es_time(sim);
    log->steps[row] = sim->counters.steps;
    log->births[row] = log->deaths[row] = log->matings[row] = log->kills[row] = 0;
    for (const es_tally *tally = sim->counters.species;
         tally < sim->counters.species + sim->config.species_count; tally++) {
        log->births[row] += tally->births;
        log->deaths[row] += tally->added + tally->births - tally->alive;
        log->matings[row] += tally->matings;
        log->kills[row] += tally->deaths[ES_CAUSE_PREDATION];
    }
    for (int t = 0; t < recorder->framed_count; t++)
        log->rows[row * recorder->framed_count + t] = recorder->framed[t].source->count;
    return ES_OK;
}
