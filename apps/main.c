/* The weir command, as it is built from source: with no PyArrow. */
#include "run.h"

int main(int argc, char **argv) {
    return weir_command(argc, argv, NULL);
}
