#nullable enable

using System.Collections.Generic;
using Playcall.Wire;

namespace Playcall.Agents
{
    /// <summary>What one poll returns, with the memory that its decisions point into.</summary>
    internal sealed class PollResults<TKey>
        where TKey : notnull
    {
        private readonly List<StepResponse> _responses = new();
        private int _used;

        public Dictionary<TKey, Decision> Decisions { get; } = new();

        public Dictionary<TKey, PlaycallException> Errors { get; } = new();

        public StepResponse NewResponse()
        {
            if (_used == _responses.Count)
            {
                _responses.Add(new StepResponse());
            }
            return _responses[_used++];
        }

        public void Clear()
        {
            Decisions.Clear();
            Errors.Clear();
            while (_used > 0)
            {
                _responses[--_used].Expire();
            }
        }
    }
}
