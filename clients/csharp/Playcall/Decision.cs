#nullable enable

namespace Playcall
{
    using System;
    using System.Collections.Generic;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>The policy's answer to one step. Its arrays can be read until the group's next poll.</summary>
    public readonly struct Decision
    {
        private readonly StepResponse? _response;
        private readonly int _generation;
        private readonly int _row;

        internal Decision(StepResponse response, int row)
        {
            (_response, _generation, _row) = (response, response.Generation, row);
            Version = response.Versions[row];
        }

        /// <summary>The version of the policy that answered.</summary>
        public uint Version { get; }

        /// <summary>The action, unless it is a dictionary of several.</summary>
        public Tensor Action => Response.Find(StepResponseField.Actions, null, _row);

        /// <summary>The action, if it is a single discrete choice.</summary>
        public int Choice
        {
            get
            {
                var action = Action;
                return action.Length == 1 && action.DataType is not (DataType.Float32 or DataType.Float64)
                    ? (int)action[0]
                    : throw PlaycallException.BadInput("the action is not a single choice; read it from Action");
            }
        }

        public IReadOnlyList<string> ActionNames => Response.Names(StepResponseField.Actions);

        public IReadOnlyList<string> OutputNames => Response.Names(StepResponseField.Outputs);

        private StepResponse Response => _response?.Generation == _generation
            ? _response
            : throw new InvalidOperationException("a decision expires at the next poll; copy what you keep");

        /// <summary>A member of a dictionary action, by its dotted name.</summary>
        public Tensor GetAction(string name) => Response.Find(StepResponseField.Actions, name, _row);

        /// <summary>An extra output that the step asked for, such as "value".</summary>
        public Tensor GetOutput(string name) => Response.Find(StepResponseField.Outputs, name, _row);
    }
}
