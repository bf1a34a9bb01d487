// Alone in its file, so that a program with a main of its own can link the rest.
#include <membench/experiment.h>

int main(int argc, char **argv) {
    return mb_main(argc, argv);
}
