#nullable enable

namespace Playcall
{
    using System;
    using System.Collections.Generic;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>One version of a policy, with what it takes and gives.</summary>
    public sealed class Policy
    {
        private const int NewestFormat = 2;

        internal Policy(string name, uint version, ReadOnlySpan<byte> specMessage)
        {
            (Name, Version) = (name, version);
            List<TensorSpec> observations = new(), actions = new(), state = new(), outputs = new(), criticOnly = new();
            var about = new Dictionary<string, string>();
            for (var spec = new ProtoReader(specMessage); spec.Next();)
            {
                switch (spec.Field)
                {
                    case PolicySpecField.FormatVersion when spec.Varint > NewestFormat:
                        throw PlaycallException.BadInput(
                            $"policy \"{name}\" has format version {spec.Varint}, but this Playcall reads 1 and 2");
                    case PolicySpecField.Observations: Add(observations, spec.Bytes); break;
                    case PolicySpecField.Actions: Add(actions, spec.Bytes); break;
                    case PolicySpecField.State: Add(state, spec.Bytes); break;
                    case PolicySpecField.Outputs: Add(outputs, spec.Bytes); break;
                    case PolicySpecField.CriticOnly: Add(criticOnly, spec.Bytes); break;
                    case PolicySpecField.NoiseSize: NoiseSize = (int)spec.Varint; break;
                    case PolicySpecField.UsesReward: UsesReward = spec.Varint > 0; break;
                    case PolicySpecField.About:
                        var key = ProtoReader.Find(spec.Bytes, MapEntryField.Key).String;
                        about[key] = ProtoReader.Find(spec.Bytes, MapEntryField.Value).String;
                        break;
                }
            }
            (Observations, Actions, Outputs, About) = (observations, actions, outputs, about);
            (State, CriticOnly) = (state, criticOnly);
            observations.ForEach(space => space.FindCount(observations));
            SentObservations = observations.FindAll(space => !observations.Exists(list => list.Count == space));
            (ObservationBytes, ActionBytes, StateBytes) = (BytesOf(observations), BytesOf(actions), BytesOf(state));
            ScoredBySampling = CanSample && about.GetValueOrDefault("sample") == "true";
        }

        public string Name { get; }

        public uint Version { get; }

        public IReadOnlyList<TensorSpec> Observations { get; }

        /// <summary>Observations that only the critic read. A game may send them or leave them out.</summary>
        public IReadOnlyList<TensorSpec> CriticOnly { get; }

        public IReadOnlyList<TensorSpec> Actions { get; }

        /// <summary>What else a step can ask for, such as "value" or "logits".</summary>
        public IReadOnlyList<TensorSpec> Outputs { get; }

        public bool CanSample => NoiseSize > 0;

        /// <summary>Whether its actions depend on the rewards that it is sent.</summary>
        public bool UsesReward { get; }

        /// <summary>For people: the algorithm, the steps trained and so on.</summary>
        public IReadOnlyDictionary<string, string> About { get; }

        /// <summary>Those that a game gives, which are all but the counts of lists.</summary>
        internal IReadOnlyList<TensorSpec> SentObservations { get; }

        internal IReadOnlyList<TensorSpec> State { get; }

        internal int NoiseSize { get; }

        internal bool ScoredBySampling { get; }

        internal int ObservationBytes { get; }

        internal int ActionBytes { get; }

        internal int StateBytes { get; }

        /// <summary>Reads the protocol's Policy.</summary>
        internal static Policy Read(ReadOnlySpan<byte> message) => new(
            ProtoReader.Find(message, PolicyField.Name).String,
            (uint)ProtoReader.Find(message, PolicyField.Version).Varint,
            ProtoReader.Find(message, PolicyField.Spec).Bytes);

        private static int BytesOf(List<TensorSpec> spaces) =>
            spaces.Count == 0 ? 0 : spaces[^1].Offset + spaces[^1].Bytes;

        private static void Add(List<TensorSpec> spaces, ReadOnlySpan<byte> message) =>
            spaces.Add(new TensorSpec(message, BytesOf(spaces)));
    }
}
