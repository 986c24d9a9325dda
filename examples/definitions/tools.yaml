- type: function
  function:
    name: next_departure
    description: Finds the next ferry from a pier.
    strict: true
    parameters:
      type: object
      properties:
        pier: { type: string, description: The name on the pier's sign. }
        takesCars: { type: boolean }
      required: [pier, takesCars]
      additionalProperties: false
