/* Inbreeding by tracing ancestors (Meuwissen and Luo 1992), in memory that grows only with the rows. */
#include "core/error.h"
#include "genomes.h"

#include <stdlib.h>

/* The variance of what a row did not get from the mean of its parents. */
static double own_variance(const int64_t *parents, const double *inbreeding, int64_t row) {
    int64_t mother = parents[2 * row], father = parents[2 * row + 1];
    return mother < 0 ? 1 : 0.5 - (inbreeding[mother] + inbreeding[father]) / 4;
}

static void pass_up(uint64_t *waiting, double *shares, int64_t row, double of_mother, double of_father) {
    waiting[row / 64] |= UINT64_C(1) << row % 64;
    shares[2 * row] += of_mother;
    shares[2 * row + 1] += of_father;
}

/* Visits the ancestors from the youngest up, each with its share in the mother's and in the father's genes.
 */
static double kinship_of_parents(const int64_t *parents, const double *inbreeding, int64_t child,
                                 uint64_t *waiting, double *shares) {
    double relationship = 0;
    pass_up(waiting, shares, parents[2 * child], 1, 0);
    pass_up(waiting, shares, parents[2 * child + 1], 0, 1);
    for (int64_t word = child / 64; word >= 0; word--)
        while (waiting[word]) {
            int64_t row = 64 * word + 63 - __builtin_clzll(waiting[word]);
            double of_mother = shares[2 * row], of_father = shares[2 * row + 1];
            waiting[word] ^= UINT64_C(1) << row % 64;
            shares[2 * row] = shares[2 * row + 1] = 0;
            if (of_mother > 0 && of_father > 0)
                relationship += of_mother * of_father * own_variance(parents, inbreeding, row);
            for (int side = 0; side < 2 && parents[2 * row] >= 0; side++)
                pass_up(waiting, shares, parents[2 * row + side], of_mother / 2, of_father / 2);
        }
    return relationship / 2;
}

es_status es_trace_inbreeding(const int64_t *parents, int64_t first, int64_t end, double *shares,
                              double *inbreeding) {
    for (int64_t row = first; row < end; row++)
        if (parents[2 * row] >= row || parents[2 * row + 1] >= row ||
            (parents[2 * row] < 0) != (parents[2 * row + 1] < 0))
            return es_fail(ES_ERROR_VALUE, "row %lld of the pedigree has impossible parents", (long long)row);
    uint64_t *waiting = calloc((size_t)end / 64 + 1, sizeof *waiting);
    if (waiting == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for a pedigree");
    for (int64_t row = first; row < end; row++) {
        const int64_t *own = parents + 2 * row;
        if (own[0] < 0)
            inbreeding[row] = 0;
        else if (own[0] == own[-2] && own[1] == own[-1])
            inbreeding[row] = inbreeding[row - 1];
        else
            inbreeding[row] = kinship_of_parents(parents, inbreeding, row, waiting, shares);
    }
    free(waiting);
    return ES_OK;
}
