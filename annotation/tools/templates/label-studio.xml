<View>
  <Text name="claim" value="$text" style="font-size: 1.4em"/>
  <Choices name="label" toName="claim" choice="single-radio" showInline="true" required="true">
    {% for label in labels %}
    <Choice value="{{ label }}"/>
    {% endfor %}
  </Choices>
  <Header value="Evidence, needed for SUPPORTS and REFUTES" size="4"/>
  <Choices name="evidence" toName="claim" choice="multiple" value="$candidates"/>
  <TextArea name="other_evidence" toName="claim" rows="1" editable="true" placeholder="Other evidence, as Page:line"/>
  <TextArea name="note" toName="claim" rows="1" editable="true" placeholder="Note"/>
  <Collapse>
    <Panel value="Guidelines">
      <View>
        {% for paragraph in paragraphs %}
        {% if paragraph.startswith("## ") %}
        <Header value="{{ paragraph[3:] }}" size="5"/>
        {% else %}
        <Text name="guideline_{{ loop.index }}" value="{{ paragraph }}"/>
        {% endif %}
        {% endfor %}
      </View>
    </Panel>
  </Collapse>
</View>
