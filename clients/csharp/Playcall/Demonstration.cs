#nullable enable

namespace Playcall
{
    using System.Collections.Generic;
    using Playcall.Agents;

    /// <summary>
    /// The action that a person or a script chose. A number, a flat array, or a dictionary of flat arrays by their
    /// dotted names converts to it, so a game writes <c>group.Submit(key, observation, reward, action: 2)</c>.
    /// </summary>
    public readonly struct Demonstration
    {
        private readonly double _number;
        private readonly object? _arrays;

        private Demonstration(double number, object? arrays)
        {
            (_number, _arrays) = (number, arrays);
        }

        public static implicit operator Demonstration(double number) => new(number, null);

        public static implicit operator Demonstration?(int[]? numbers) => Of(numbers);

        public static implicit operator Demonstration?(float[]? numbers) => Of(numbers);

        public static implicit operator Demonstration?(double[]? numbers) => Of(numbers);

        public static implicit operator Demonstration?(Dictionary<string, float[]>? members) => Of(members);

        public static implicit operator Demonstration?(Dictionary<string, double[]>? members) => Of(members);

        internal void CopyTo(Members action)
        {
            action.Clear();
            switch (_arrays)
            {
                case int[] numbers: action.Set<int>("", DataType.Int32, numbers); break;
                case float[] numbers: action.Set<float>("", DataType.Float32, numbers); break;
                case double[] numbers: action.Set<double>("", DataType.Float64, numbers); break;
                case Dictionary<string, float[]> members: Copy(members, DataType.Float32, action); break;
                case Dictionary<string, double[]> members: Copy(members, DataType.Float64, action); break;
                default: action.Set<double>("", DataType.Float64, stackalloc[] { _number }); break;
            }
        }

        /// <summary>Null stands for no demonstration, whatever its type.</summary>
        private static Demonstration? Of(object? arrays) =>
            arrays == null ? default(Demonstration?) : new Demonstration(0, arrays);

        private static void Copy<T>(Dictionary<string, T[]> members, DataType type, Members action)
            where T : struct
        {
            foreach (var member in members)
            {
                action.Set<T>(member.Key, type, member.Value);
            }
        }
    }
}
