#nullable enable

namespace Playcall.Agents
{
    using System.Collections.Generic;
    using Playcall.Wire;

    /// <summary>Keeps each reply from its arrival until the poll after the one that returns its decisions.</summary>
    internal sealed class ResponsePool
    {
        private readonly Stack<StepResponse> _spare = new();
        private List<StepResponse> _arrived = new();
        private List<StepResponse> _returned = new();

        public StepResponse Rent()
        {
            _arrived.Add(_spare.TryPop(out var spare) ? spare : new StepResponse());
            return _arrived[^1];
        }

        public void EndPoll()
        {
            foreach (var response in _returned)
            {
                response.Expire();
                _spare.Push(response);
            }
            _returned.Clear();
            (_arrived, _returned) = (_returned, _arrived);
        }
    }
}
