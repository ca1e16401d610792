/* Counts, gene statistics and frames of the present state. Sums run in row order, which is reproducible. */
#include "sim/logs.h"

#include <string.h>

static double sum_floats(const float *values, int32_t count) {
    double sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void count_food(const es_sim *sim, const es_count_log *log, int32_t row) {
    log->berries[row] = sum_floats(sim->bushes.berries, sim->bushes.table.count);
    log->grass[row] = sim->grass.table.count ? sum_floats(sim->grass.amount, sim->grass.table.count) : NAN;
    log->carrots[row] = sim->carrots.table.count;
    log->carcasses[row] = sim->carcasses.table.count;
    double carrion = 0;
    for (int32_t i = 0; i < sim->carcasses.table.count; i++)
        carrion += sim->carcasses.value[i];
    log->carrion[row] = carrion;
}

es_status es_sample_counts(const es_sim *sim) {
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
    }
    int32_t *states = log->states + (size_t)row * species * ES_STATES;
    memset(states, 0, sizeof *states * species * ES_STATES);
    const es_animals a = sim->animals;
    for (int32_t i = 0; i < a.table.count; i++)
        states[a.species[i] * ES_STATES + a.state[i]]++;
    count_food(sim, log, row);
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

es_status es_sample_genes(const es_sim *sim) {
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

es_status es_log_rows(const es_sim *sim, es_table_log *log, const es_table *source, es_range rows) {
    int32_t first, count = rows.end - rows.begin;
    ES_TRY(es_log_append(sim->recorder, &log->table, count, &first));
    for (int c = 0; c < log->table.column_count; c++) {
        const es_column *to = &log->table.columns[c];
        if (log->sources[c] >= 0)
            memcpy(to->data + first * to->row_bytes,
                   source->columns[log->sources[c]].data + rows.begin * to->row_bytes, count * to->row_bytes);
        else
            for (int32_t row = first; row < log->table.count; row++)
                ((double *)to->data)[row] = es_time(sim);
    }
    return ES_OK;
}

es_status es_log_table(const es_sim *sim, es_table_log *log, const es_table *source) {
    return es_log_rows(sim, log, source, (es_range){0, source->count});
}

es_status es_sample_frame(const es_sim *sim) {
    es_recorder *recorder = sim->recorder;
    es_frame_log *log = &recorder->frames;
    for (int t = 0; t < ES_FRAME_TABLES; t++)
        ES_TRY(es_log_table(sim, &recorder->tables[t], es_frame_table(sim, t)));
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
    for (int t = 0; t < ES_FRAME_TABLES; t++)
        log->rows[row * ES_FRAME_TABLES + t] = es_frame_table(sim, t)->count;
    return ES_OK;
}
