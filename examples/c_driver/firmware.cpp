// Reads rows of numbers, and prints the class that the core gives each, beside the one that the C function gives.
#include <cstdio>

#include "Vmodel.h"
#include "model.h"

// ---- The simulated bus. On a real CPU, all of this is `model_bus bus = model_bus_at(BASE_ADDRESS);`

static void tick(Vmodel *core)
{
    for (int level : {1, 0}) {
        core->aclk = level;
        core->eval();
    }
}

// One AXI transfer: we raise our side's signal, and it happens on the first clock at which the core's is high too.
static uint32_t transfer(Vmodel *core, CData &ours, const CData &theirs)
{
    ours = 1;
    for (core->eval(); !theirs;) {
        tick(core);
    }
    const uint32_t word = core->s_axi_rdata;
    tick(core);
    ours = 0;
    return word;
}

static uint32_t load(void *device, uint32_t address)
{
    Vmodel *core = static_cast<Vmodel *>(device);
    core->s_axi_araddr = address;
    transfer(core, core->s_axi_arvalid, core->s_axi_arready);
    return transfer(core, core->s_axi_rready, core->s_axi_rvalid);
}

static void store(void *device, uint32_t address, uint32_t word)
{
    Vmodel *core = static_cast<Vmodel *>(device);
    core->s_axi_awaddr = address;
    core->s_axi_wdata = word;
    core->s_axi_wstrb = 0xf;
    core->s_axi_wvalid = 1;  // this core takes the data on the same clock as the address
    transfer(core, core->s_axi_awvalid, core->s_axi_awready);
    core->s_axi_wvalid = 0;
    transfer(core, core->s_axi_bready, core->s_axi_bvalid);
}

// ---- The firmware

static int firmware(const model_bus *bus)
{
    if (!model_bus_matches(bus)) {
        fputs("the FPGA holds another design\n", stderr);
        return 1;
    }
    for (;;) {
        double row[MODEL_INPUTS];
        for (int input = 0; input < MODEL_INPUTS; input++) {
            if (scanf("%lf", &row[input]) != 1) {
                return 0;
            }
        }
        int label;
        if (!model_bus_predict(bus, row, &label)) {
            fputs("the core did not answer\n", stderr);
            return 1;
        }
        printf("%s %s\n", model_class_name(label), model_class_name(model_predict(row)));
    }
}

int main()
{
    Vmodel core;
    core.aresetn = 0;
    core.eval();
    tick(&core);
    core.aresetn = 1;
    const model_bus bus = {load, store, &core};
    return firmware(&bus);
}
