#include "sim/wildlife/cells.h"

#include "sim/formulas/layers.h"
#include "sim/formulas/scope.h"
#include "sim/wildlife/choices.h"

es_status es_prepare_cells(es_sim *sim, es_program *program, uint64_t *computed_from, bool *stale) {
    ES_TRY(es_refresh_layers(sim, program->rasters_read));
    es_scope scope = es_scope_of(sim, NULL);
    ES_TRY(es_prepare(program, &scope, 1));
    uint64_t version = es_version_of_rasters(sim, program->rasters_read | 1 << ES_RASTER_GROUND);
    bool reads_forage = sim->config.forage_count && program->rasters_read >> es_first_forage_raster(sim);
    *stale = version != *computed_from || program->changed || reads_forage;
    *computed_from = version;
    return ES_OK;
}

es_status es_evaluate_cells(const es_sim *sim, const es_program *program, int32_t first, int count) {
    int32_t cells[ES_LANES];
    for (int i = 0; i < ES_LANES; i++)
        cells[i] = first + i;
    es_evaluate(program, 0, cells, count);
    for (int32_t output = 0; output < program->text.output_count; output++) {
        const double *values = es_output(program, 0, output);
        for (int i = 0; i < count; i++)
            if (!(values[i] >= 0 && values[i] <= ES_LARGEST) && es_is_land(sim, cells[i]))
                return es_report_fault(sim, (es_fault){program, cells[i], output, .value = values[i]},
                                       "finite and at least 0");
    }
    return ES_OK;
}
