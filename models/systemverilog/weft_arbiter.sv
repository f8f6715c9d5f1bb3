// Round robin: chooses the first request after the one that was last served.
module weft_arbiter #(
    parameter int REQUESTS = 4
) (
    input  logic                        clock,
    input  logic                        reset,
    input  logic [        REQUESTS-1:0] requests,
    input  logic                        serve,
    output logic [$clog2(REQUESTS)-1:0] choice,
    output logic [$clog2(REQUESTS)-1:0] last_served
);
  timeunit 1ps; timeprecision 1ps;

  typedef logic [$clog2(REQUESTS)-1:0] index_t;

  always_comb begin
    choice = '0;
    for (int i = REQUESTS - 1; i >= 0; i--) if (requests[i]) choice = index_t'(i);
    for (int i = REQUESTS - 1; i > 0; i--) begin
      if (requests[i] && index_t'(i) > last_served) choice = index_t'(i);
    end
  end

  always_ff @(posedge clock) begin
    if (reset) last_served <= '0;
    else if (serve) last_served <= choice;
  end
endmodule
