#nullable enable

namespace Playcall.Local
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Runtime.InteropServices;
    using Playcall.Agents;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>A compiled policy, with the arrays in which it takes one agent's step.</summary>
    internal sealed class Model
    {
        private readonly LocalPolicy _compiled;
        private readonly Dictionary<string, Array> _inputs = new();
        private readonly float[] _reward = new float[1];
        private readonly bool[] _sample = new bool[1];
        private readonly float[] _noise;
        private readonly Array[] _observationInputs;
        private readonly Array[] _stateInputs;
        private readonly string[] _actionNames;
        private readonly string[] _nextStateNames;
        private readonly string[] _outputNames;

        // Rows of the step in hand, each with its members end to end.
        private readonly byte[] _observation;
        private readonly byte[] _action;
        private readonly byte[] _nextState;
        private readonly byte[] _outputs;

        public Model(string name, LocalPolicy compiled)
        {
            (_compiled, Policy) = (compiled, new Policy(name, 1, compiled.Spec));
            Digest = Enumerable.Range(0, SavedState.DigestBytes)
                .Select(index => Convert.ToByte(compiled.Digest.Substring(2 * index, 2), 16)).ToArray();
            _observationInputs = AddInputs("observation", Policy.Observations);
            _stateInputs = AddInputs("state", Policy.State);
            _noise = new float[Policy.NoiseSize];
            (_inputs["reward"], _inputs["sample"], _inputs["noise"]) = (_reward, _sample, _noise);
            _actionNames = GraphNames("action", Policy.Actions);
            _nextStateNames = GraphNames("next_state", Policy.State);
            _outputNames = GraphNames("output", Policy.Outputs);
            (_observation, _action) = (new byte[Policy.ObservationBytes], new byte[Policy.ActionBytes]);
            (_nextState, _outputs) = (new byte[Policy.StateBytes], new byte[Policy.Outputs.Sum(space => space.Bytes)]);
        }

        public Policy Policy { get; }

        /// <summary>As much of the policy file's digest as a saved state holds.</summary>
        public byte[] Digest { get; }

        /// <summary>Takes an open agent's waiting step. After an error, the agent is as it was.</summary>
        public PlaycallException? Step(Agent agent)
        {
            if (CheckStep(agent) is { } fault)
            {
                return PlaycallException.BadInput(fault);
            }
            var game = agent.Log.Snapshot;
            var starting = game.State.Length == 0;
            _reward[0] = starting ? 0 : (float)agent.Reward;
            _sample[0] = agent.Sample ?? Policy.ScoredBySampling;
            Noise.Fill(_noise, game.Seed, game.StepNumber + 1);
            Split(_observation, Policy.Observations, _observationInputs);
            _nextState.AsSpan().Clear();
            Split(starting ? _nextState : game.State.Span[Digest.Length..], Policy.State, _stateInputs);
            if (Run() is { } failure)
            {
                return failure;
            }
            if (agent.HasAction)
            {
                agent.Action.EncodeAction(Policy, _action);
                Actions.Remember(Policy, _action, _nextState);
            }
            game.StepNumber++;
            game.EpisodeReturn = starting ? 0 : game.EpisodeReturn + _reward[0];
            game.State.Assign(Digest);
            game.State.Append(_nextState);
            return null;
        }

        /// <summary>Fills a response with the last step's action, and with the outputs that it asked for.</summary>
        public void Answer(string[] outputs, StepResponse response)
        {
            response.Clear();
            response.Versions.Add(Policy.Version);
            for (var i = 0; i < Policy.Actions.Count; i++)
            {
                response.Add(StepResponseField.Actions, Policy.Actions[i], _action);
            }
            for (var i = 0; i < Policy.Outputs.Count; i++)
            {
                if (Array.IndexOf(outputs, Policy.Outputs[i].Name) >= 0)
                {
                    response.Add(StepResponseField.Outputs, Policy.Outputs[i], _outputs);
                }
            }
        }

        /// <summary>A final observation's mask may allow nothing, since no action follows.</summary>
        /// <returns>What is wrong with it, or null.</returns>
        public string? CheckFinal(Members observation) =>
            observation.EncodeObservation(Policy, _observation) ?? Values.CheckObservation(Policy, _observation);

        private static string[] GraphNames(string prefix, IEnumerable<TensorSpec> spaces) =>
            spaces.Select(space => space.Name.Length == 0 ? prefix : $"{prefix}.{space.Name}").ToArray();

        private static Array NewArray(TensorSpec space) => space.DataType switch
        {
            DataType.Bool => new bool[space.Length],
            DataType.UInt8 => new byte[space.Length],
            DataType.Int32 => new int[space.Length],
            DataType.Int64 => new long[space.Length],
            DataType.Float32 => new float[space.Length],
            _ => new double[space.Length],
        };

        private static Span<byte> BytesOf(Array array) => array switch
        {
            float[] numbers => MemoryMarshal.AsBytes(numbers.AsSpan()),
            double[] numbers => MemoryMarshal.AsBytes(numbers.AsSpan()),
            long[] numbers => MemoryMarshal.AsBytes(numbers.AsSpan()),
            int[] numbers => MemoryMarshal.AsBytes(numbers.AsSpan()),
            bool[] flags => MemoryMarshal.AsBytes(flags.AsSpan()),
            _ => (byte[])array,
        };

        private static void Split(ReadOnlySpan<byte> row, IReadOnlyList<TensorSpec> spaces, Array[] arrays)
        {
            for (var i = 0; i < arrays.Length; i++)
            {
                row.Slice(spaces[i].Offset, spaces[i].Bytes).CopyTo(BytesOf(arrays[i]));
            }
        }

        private static void Join(IReadOnlyDictionary<string, Array> arrays, string[] names, Span<byte> row)
        {
            foreach (var name in names)
            {
                var bytes = BytesOf(arrays[name]);
                bytes.CopyTo(row);
                row = row[bytes.Length..];
            }
        }

        private Array[] AddInputs(string prefix, IReadOnlyList<TensorSpec> spaces) =>
            GraphNames(prefix, spaces).Zip(spaces, (name, space) => _inputs[name] = NewArray(space)).ToArray();

        private string? CheckStep(Agent agent)
        {
            foreach (var name in agent.Outputs)
            {
                if (TensorSpec.Find(Policy.Outputs, name) == null)
                {
                    var names = TensorSpec.Quote(Policy.Outputs.Select(space => space.Name));
                    return $"policy \"{Policy.Name}\" has no output \"{name}\"; it has {names}";
                }
            }
            var shown = agent.HasAction ? _action : default(Span<byte>);
            var fault = agent.EncodeStep(Policy, _observation, shown)
                ?? Values.CheckObservation(Policy, _observation)
                ?? (agent.HasAction ? Values.CheckAction(Policy, shown) : null)
                ?? Actions.CheckMask(Policy, _observation, shown);
            return fault == null ? null : $"the {fault}";
        }

        private PlaycallException? Run()
        {
            try
            {
                var results = _compiled.Step(_inputs);
                Join(results, _actionNames, _action);
                Join(results, _nextStateNames, _nextState);
                Join(results, _outputNames, _outputs);
            }
            catch (Exception error) when (error is ArgumentException or IndexOutOfRangeException or ArithmeticException)
            {
                return new PlaycallException(Reason.PolicyFailed, $"the model failed: {error.Message}", error);
            }
            // Even the outputs that were not asked for: NaN logits still yield a choice that looks valid.
            var unsound = Values.FindNotFinite(Policy.Actions, _action)?.Label("action")
                ?? Values.FindNotFinite(Policy.State, _nextState)?.Label("state")
                ?? Values.FindNotFinite(Policy.Outputs, _outputs, allowInfinity: true)?.Label("output");
            return unsound == null ? null : new PlaycallException(
                Reason.PolicyFailed, $"policy \"{Policy.Name}\" gave NaN or infinity as {unsound}; nothing advanced");
        }
    }
}
