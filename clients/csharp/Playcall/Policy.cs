#nullable enable

namespace Playcall
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>One version of a policy, with what it takes and gives.</summary>
    public sealed class Policy
    {
        internal Policy(ReadOnlySpan<byte> message)
        {
            Name = ProtoReader.Find(message, PolicyField.Name).String;
            Version = (uint)ProtoReader.Find(message, PolicyField.Version).Varint;
            List<TensorSpec> observations = new(), actions = new(), outputs = new();
            var about = new Dictionary<string, string>();
            for (var spec = new ProtoReader(ProtoReader.Find(message, PolicyField.Spec).Bytes); spec.Next();)
            {
                switch (spec.Field)
                {
                    case PolicySpecField.Observations: observations.Add(new TensorSpec(spec.Bytes)); break;
                    case PolicySpecField.Actions: actions.Add(new TensorSpec(spec.Bytes)); break;
                    case PolicySpecField.Outputs: outputs.Add(new TensorSpec(spec.Bytes)); break;
                    case PolicySpecField.State: StateBytes += new TensorSpec(spec.Bytes).Bytes; break;
                    case PolicySpecField.NoiseSize: CanSample = spec.Varint > 0; break;
                    case PolicySpecField.UsesReward: UsesReward = spec.Varint > 0; break;
                    case PolicySpecField.About:
                        var key = ProtoReader.Find(spec.Bytes, MapEntryField.Key).String;
                        about[key] = ProtoReader.Find(spec.Bytes, MapEntryField.Value).String;
                        break;
                }
            }
            (Observations, Actions, Outputs, About) = (observations, actions, outputs, about);
            ObservationBytes = observations.Sum(space => space.Bytes);
        }

        public string Name { get; }

        public uint Version { get; }

        public IReadOnlyList<TensorSpec> Observations { get; }

        public IReadOnlyList<TensorSpec> Actions { get; }

        /// <summary>What else a step can ask for, such as "value" or "logits".</summary>
        public IReadOnlyList<TensorSpec> Outputs { get; }

        public bool CanSample { get; }

        /// <summary>Whether its actions depend on the rewards that it is sent.</summary>
        public bool UsesReward { get; }

        /// <summary>For people: the algorithm, the steps trained and so on.</summary>
        public IReadOnlyDictionary<string, string> About { get; }

        internal int ObservationBytes { get; }

        internal int StateBytes { get; }
    }

    /// <summary>One named array of one agent. The protocol calls it a Space, which Unity has taken.</summary>
    public sealed class TensorSpec
    {
        internal TensorSpec(ReadOnlySpan<byte> message)
        {
            var shape = new List<uint>();
            List<double> low = new(), high = new();
            for (var reader = new ProtoReader(message); reader.Next();)
            {
                switch (reader.Field)
                {
                    case SpaceField.Name: Name = reader.String; break;
                    case SpaceField.Dtype: DataType = (DataType)reader.Varint; break;
                    case SpaceField.Shape: reader.AddTo(shape); break;
                    case SpaceField.Low: reader.AddTo(low); break;
                    case SpaceField.High: reader.AddTo(high); break;
                    case SpaceField.Discrete: Discrete = reader.Varint > 0; break;
                }
            }
            (Shape, Low, High) = (shape.ConvertAll(length => (int)length), low, high);
            Length = Shape.Aggregate(1, (product, length) => product * length);
        }

        /// <summary>The dotted name in a dictionary space, and otherwise empty.</summary>
        public string Name { get; } = "";

        public DataType DataType { get; }

        /// <summary>A single choice has no shape.</summary>
        public IReadOnlyList<int> Shape { get; }

        /// <summary>The number of elements.</summary>
        public int Length { get; }

        /// <summary>Inclusive bounds: none, one for all elements, or one for each.</summary>
        public IReadOnlyList<double> Low { get; }

        /// <inheritdoc cref="Low"/>
        public IReadOnlyList<double> High { get; }

        /// <summary>Whether the elements are choices rather than quantities.</summary>
        public bool Discrete { get; }

        internal int Bytes => Length * Tensor.SizeOf(DataType);

        internal static string Quote(IEnumerable<string> names) =>
            $"[{string.Join(", ", names.Select(name => $"\"{name}\""))}]";
    }
}
