/* What the stages share: choosing animals, asking formulas about them, and finding them by place. */
#ifndef ES_WILDLIFE_CHOICES_H
#define ES_WILDLIFE_CHOICES_H

#include "sim/wildlife/groups.h"

#define ES_LARGEST 1e30 /* of a mass, an energy or a time, so that sums are finite and floats hold them */

static inline es_status es_out_of_memory(const es_sim *sim) {
    return es_fail(ES_ERROR_MEMORY, "out of memory within a step, at %d animals", sim->animals.table.count);
}

typedef bool es_test(const es_sim *sim, int32_t row);

/* Those that pass a test. They stay valid until the next choice. */
ES_INLINE es_status es_choose(es_sim *sim, es_row_span among, es_test *test, es_row_span *chosen) {
    es_rows *rows = &sim->wildlife.chosen;
    if (!ES_RESERVE(*rows, (size_t)among.count + 1))
        return es_out_of_memory(sim);
    *chosen = (es_row_span){rows->items, 0};
    ES_EACH_ROW (row, among) {
        rows->items[chosen->count] = row;
        chosen->count += test(sim, row);
    }
    return ES_OK;
}

/* Computes a program's outputs, for es_selected_values. */
es_status es_compute(es_sim *sim, es_program *program, es_row_span among);
/* Those for which a rate fires in this step. They stay valid until the next formula runs. */
es_status es_choose_by_rate(es_sim *sim, es_program *rate, es_row_span among, es_purpose purpose,
                            es_row_span *chosen);

/* Puts rows in the workspace's queue, in the order of their random priorities. */
es_status es_queue_by_priority(es_sim *sim, es_row_span rows);
/* Builds the workspace's grid over some animals, for searches of about that radius. With `at_home`, a settled
 * one is entered at its home. */
es_status es_index_places(es_sim *sim, es_row_span among, float radius, bool at_home);

#endif
